import clsx from "clsx";
import { Folder, FolderOpen, Plus } from "lucide-react";
import { memo } from "react";
import { Button, IconButton } from "@/components/Button";
import { ErrorNote, Loading } from "@/components/Status";
import { Monogram } from "@/features/harnesses/Monogram";
import { useHarnessName } from "@/features/harnesses/queries";
import { contentOf, openSession, startNewSession, usePanes } from "@/features/panes/store";
import { SessionState, useTitle } from "@/features/session/SessionState";
import { useLocale, useStrings } from "@/i18n";
import { formatAge } from "@/i18n/format";
import type { Project, Session } from "@/kernel";
import { useNow } from "@/lib/useNow";
import { useSessions } from "./sessions";
import { useSidebar } from "./store";
import { strings } from "./strings";

export function ProjectGroup({ project, openAtFirst }: { project: Project; openAtFirst: boolean }) {
  const t = useStrings(strings);
  const { path, name } = project;
  const open = useSidebar((state) => state.expanded[path] ?? openAtFirst);
  const Icon = open ? FolderOpen : Folder;
  return (
    <section aria-label={name} className="pb-1">
      <div className="group flex h-8 items-center rounded-lg pr-1 hover:bg-hover">
        <button
          type="button"
          title={path}
          aria-expanded={open}
          className="flex h-full min-w-0 flex-1 items-center gap-2 rounded-lg px-2"
          onClick={() => useSidebar.setState(({ expanded }) => ({ expanded: { ...expanded, [path]: !open } }))}
        >
          <Icon className="text-soft" />
          <span className="truncate font-medium">{name}</span>
        </button>
        <IconButton
          small
          icon={Plus}
          label={t.newSessionIn(name)}
          className="opacity-0 focus-visible:opacity-100 group-hover:opacity-100"
          onClick={() => startNewSession({ cwd: path })}
        />
      </div>
      {open && <Sessions cwd={path} />}
    </section>
  );
}

function Sessions({ cwd }: { cwd: string }) {
  const t = useStrings(strings);
  const { list, older } = useSessions(cwd);
  const now = useNow(60_000);
  if (!list.data) {
    return list.error ? (
      <ErrorNote error={list.error} onRetry={list.refetch} className="p-2" />
    ) : (
      <Loading className="h-8 pl-8" />
    );
  }
  // A session whose first prompt was never accepted holds nothing.
  const sessions = list.data.sessions.filter((session) => session.turns > 0);
  return (
    <>
      {sessions.length === 0 && <p className="flex h-8 items-center pl-8 text-caption text-faint">{t.noSessions}</p>}
      <ul className="flex flex-col gap-px">
        {sessions.map((session) => (
          <SessionRow key={session.id} session={session} now={now} />
        ))}
      </ul>
      {list.data.more && (
        <Button variant="ghost" className="ml-6" disabled={older.isPending} onClick={() => older.mutate()}>
          {t.showMore}
        </Button>
      )}
    </>
  );
}

const SessionRow = memo(({ session, now }: { session: Session; now: number }) => {
  const locale = useLocale();
  const title = useTitle(session);
  const harness = useHarnessName(session.config.harness);
  const current = usePanes((state) => contentOf(state, state.focused).session === session.id);
  return (
    <li>
      <button
        type="button"
        data-testid="session-row"
        aria-current={current}
        title={`${title}\n${harness}`}
        className={clsx(
          "flex h-8 w-full items-center gap-2 rounded-lg pr-2 pl-4 text-left",
          current ? "bg-selected" : "text-soft hover:bg-hover",
        )}
        onClick={() => openSession(session.id, session.cwd)}
      >
        <Monogram name={harness} />
        <span className="flex-1 truncate">{title}</span>
        <SessionState session={session} />
        {session.state === "idle" && (
          <span className="shrink-0 text-faint text-small tabular-nums">
            {formatAge(now - session.updated_at, locale)}
          </span>
        )}
      </button>
    </li>
  );
});
