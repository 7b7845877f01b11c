import { Archive, FolderPlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { ErrorNote, Loading } from "@/components/Status";
import { ImportButton } from "@/features/import/ImportButton";
import { useProjects } from "@/features/projects/queries";
import { useStrings } from "@/i18n";
import { openProject, showPutAway } from "./actions";
import { HoverCard, hideCard } from "./HoverCard";
import { ProjectGroup, Rows, ShowMore } from "./ProjectGroup";
import { RowMenu } from "./RowMenu";
import { moveByArrow } from "./rows";
import { useSessions } from "./sessions";
import { strings } from "./strings";

/** How many projects are drawn at first, and how many more on request. */
const PROJECTS = 25;

export function SessionTree() {
  const t = useStrings(strings);
  return (
    <>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the keys are those of the buttons inside */}
      <div className="mt-2 min-h-0 flex-1 overflow-y-auto pr-1 pl-2" onKeyDown={moveByArrow} onScroll={hideCard}>
        <Pinned />
        <Heading title={t.projects}>
          <IconButton small icon={Archive} label={t.putAway} onClick={showPutAway} />
          <IconButton small icon={FolderPlus} label={t.openProject} onClick={openProject} />
        </Heading>
        <Projects />
      </div>
      <RowMenu />
      <HoverCard />
    </>
  );
}

function Heading({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="flex h-8 items-center pr-1 pl-2">
      <h2 className="flex-1 text-faint text-small">{title}</h2>
      {children}
    </div>
  );
}

function Pinned() {
  const t = useStrings(strings);
  const { list, older } = useSessions("pinned");
  if (list.error) return <ErrorNote error={list.error} onRetry={list.refetch} className="p-2" />;
  if (!list.data?.sessions.length) return null;
  return (
    <section aria-label={t.pinned} className="pb-2">
      <Heading title={t.pinned} />
      <Rows sessions={list.data.sessions} />
      {list.data.more && <ShowMore disabled={older.isPending} onClick={() => older.mutate()} />}
    </section>
  );
}

function Projects() {
  const t = useStrings(strings);
  const { data, error, refetch } = useProjects();
  const [count, setCount] = useState(PROJECTS);
  if (!data) return error ? <ErrorNote error={error} onRetry={refetch} className="p-2" /> : <Loading className="p-2" />;
  if (data.length === 0)
    return (
      <>
        <p className="px-2 py-1 text-caption text-faint">{t.noProjects}</p>
        <ImportButton variant="ghost" />
      </>
    );
  return (
    <>
      {data.slice(0, count).map((project, index) => (
        <ProjectGroup
          key={project.path}
          project={project}
          index={index}
          namesake={data.some(({ name, path }) => name === project.name && path !== project.path)}
        />
      ))}
      {data.length > count && (
        <Button data-row variant="ghost" onClick={() => setCount(count + 2 * PROJECTS)}>
          {t.moreProjects(data.length - count)}
        </Button>
      )}
    </>
  );
}
