import clsx from "clsx";
import { Blocks, FolderPlus, type LucideIcon, SquarePen } from "lucide-react";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import { ResizeHandle } from "@/components/ResizeHandle";
import { ErrorNote, Loading } from "@/components/Status";
import { AppearanceMenu } from "@/features/appearance/AppearanceMenu";
import { showHarnesses } from "@/features/harnesses/HarnessesDialog";
import { startNewSession } from "@/features/panes/store";
import { askForProject } from "@/features/projects/ProjectDialog";
import { useProjects } from "@/features/projects/queries";
import { useStrings } from "@/i18n";
import { ProjectGroup } from "./ProjectGroup";
import { SidebarToggle } from "./SidebarToggle";
import { LEAST_WIDTH, useSidebar } from "./store";
import { strings } from "./strings";

/** Projects past this many start folded, so a long history is not read at launch. */
const OPEN_AT_FIRST = 6;

export function Sidebar() {
  const t = useStrings(strings);
  const shown = useSidebar((state) => state.shown);
  const width = useSidebar((state) => state.width);
  const cssWidth = `min(${width}px, 50vw)`;
  const openProject = () => askForProject().then((project) => project && startNewSession({ cwd: project.path }));

  return (
    <nav
      aria-label={t.sidebar}
      inert={!shown}
      style={{ width: cssWidth, marginLeft: shown ? 0 : `calc(-1 * ${cssWidth})` }}
      className={clsx(
        "relative flex shrink-0 flex-col transition-[margin,visibility] duration-200",
        !shown && "invisible",
      )}
    >
      <div data-tauri-drag-region className="mt-1.25 flex h-12 shrink-0 items-center px-2.5">
        <SidebarToggle />
      </div>
      <div className="pr-1 pl-2">
        <Action icon={SquarePen} label={t.newSession} onClick={() => startNewSession()} />
        <Action icon={FolderPlus} label={t.openProject} onClick={openProject} />
      </div>
      <h2 className="px-4 pt-4 pb-1 text-faint text-small">{t.projects}</h2>
      <div className="min-h-0 flex-1 overflow-y-auto pr-1 pl-2">
        <ErrorBoundary>
          <Projects />
        </ErrorBoundary>
      </div>
      <div className="flex items-center gap-1 py-2 pr-1 pl-2">
        <Action icon={Blocks} label={t.harnesses} onClick={showHarnesses} />
        <AppearanceMenu />
      </div>
      <ResizeHandle
        label={t.resize}
        orientation="vertical"
        style={{ left: "calc(100% + 2px)", top: 0, bottom: 0 }}
        value={width}
        min={LEAST_WIDTH}
        max={Math.max(LEAST_WIDTH, screen.width / 2)}
        step={16}
        valueAt={({ clientX }) => Math.min(clientX, innerWidth / 2)}
        onChange={(width) => useSidebar.setState({ width })}
        onReset={() => useSidebar.setState({ width: LEAST_WIDTH })}
      />
    </nav>
  );
}

function Action({ icon: Icon, label, onClick }: { icon: LucideIcon; label: string; onClick(): void }) {
  return (
    <button
      type="button"
      className="flex h-8 w-full items-center gap-2 rounded-lg px-2 hover:bg-hover"
      onClick={onClick}
    >
      <Icon className="text-soft" />
      {label}
    </button>
  );
}

function Projects() {
  const t = useStrings(strings);
  const { data, error, refetch } = useProjects();
  if (!data) return error ? <ErrorNote error={error} onRetry={refetch} className="p-2" /> : <Loading className="p-2" />;
  if (data.length === 0) return <p className="px-2 py-1 text-caption text-faint">{t.noProjects}</p>;
  return data.map((project, index) => (
    <ProjectGroup key={project.path} project={project} openAtFirst={index < OPEN_AT_FIRST} />
  ));
}
