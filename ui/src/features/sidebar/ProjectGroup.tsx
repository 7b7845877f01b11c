import { Folder, FolderOpen, Plus } from "lucide-react";
import { Fragment, memo } from "react";
import { Button, IconButton } from "@/components/Button";
import { ErrorNote, Loading } from "@/components/Status";
import { startNewSession } from "@/features/panes/store";
import { useStrings } from "@/i18n";
import type { Project, Session } from "@/kernel";
import { baseName } from "@/lib/paths";
import { useInView } from "@/lib/useInView";
import { useNow } from "@/lib/useNow";
import { Children } from "./Children";
import { SessionRow } from "./SessionRow";
import { useSessions } from "./sessions";
import { useSidebar } from "./store";
import { strings } from "./strings";

/** Projects past this many start folded. */
const OPEN_AT_FIRST = 6;

interface ProjectGroupProps {
  project: Project;
  index: number;
  /** Another project has the same name, so its parent folder is shown too. */
  namesake: boolean;
}

export const ProjectGroup = memo(({ project, index, namesake }: ProjectGroupProps) => {
  const t = useStrings(strings);
  const { path, name } = project;
  const open = useSidebar((state) => state.expanded[path] ?? index < OPEN_AT_FIRST);
  const Icon = open ? FolderOpen : Folder;
  return (
    <section aria-label={name} className="pb-1">
      <div className="group flex h-8 items-center rounded-lg pr-1 hover:bg-hover">
        <button
          type="button"
          data-row
          title={path}
          aria-expanded={open}
          className="flex h-full min-w-0 flex-1 items-center gap-2 rounded-lg px-2"
          onClick={() => useSidebar.setState(({ expanded }) => ({ expanded: { ...expanded, [path]: !open } }))}
        >
          <Icon className="text-soft" />
          <span className="truncate font-medium">{name}</span>
          {namesake && (
            <span className="flex-1 truncate text-left text-faint text-small">
              {baseName(path.slice(0, -name.length))}
            </span>
          )}
        </button>
        <IconButton
          small
          icon={Plus}
          label={t.newSessionIn(name)}
          className="opacity-0 focus-visible:opacity-100 group-hover:opacity-100"
          onClick={() => startNewSession({ cwd: path })}
        />
      </div>
      {open && <Sessions cwd={path} first={index === 0} />}
    </section>
  );
});

/** They are read only while their place is in view. */
function Sessions({ cwd, first }: { cwd: string; first: boolean }) {
  const t = useStrings(strings);
  const [place, inView] = useInView(first);
  const { list, older } = useSessions("current", cwd, inView);
  // A session whose first prompt was never accepted holds nothing, unless it has delegates or a team.
  const sessions = list.data?.sessions.filter((session) => session.turns > 0 || session.team || session.workflow);
  return (
    <div ref={place}>
      {list.error && <ErrorNote error={list.error} onRetry={list.refetch} className="p-2" />}
      {list.isPending && <div className="h-8">{inView && <Loading className="h-8 pl-8" />}</div>}
      {sessions?.length === 0 && !list.data?.more && (
        <p className="flex h-8 items-center pl-8 text-caption text-faint">{t.noSessions}</p>
      )}
      {sessions && <Rows sessions={sessions.filter((session) => !session.pinned)} />}
      {list.data?.more && <ShowMore disabled={older.isPending} onClick={() => older.mutate()} />}
    </div>
  );
}

export function Rows({ sessions }: { sessions: Session[] }) {
  const now = useNow(60_000);
  return (
    <ul className="flex flex-col gap-px">
      {sessions.map((session) => (
        <Fragment key={session.id}>
          <SessionRow session={session} now={now} />
          {session.team && <Children lead={session} />}
        </Fragment>
      ))}
    </ul>
  );
}

export function ShowMore(props: { disabled?: boolean; onClick(): void }) {
  const t = useStrings(strings);
  return (
    <Button data-row variant="ghost" className="ml-8.5" {...props}>
      {t.showMore}
    </Button>
  );
}
