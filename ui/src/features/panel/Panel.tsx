import clsx from "clsx";
import { ChevronDown, PanelRight } from "lucide-react";
import { lazy, Suspense } from "react";
import { IconButton } from "@/components/Button";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import { WindowButtons } from "@/components/WindowButtons";
import { FileTree } from "@/features/files/FileTree";
import { Viewer } from "@/features/files/Viewer";
import { useStrings } from "@/i18n";
import { type Owner, useOwner } from "./owner";
import { activeTab, type Dock, hideDock, type PlacedTab, tabsIn, usePanel } from "./store";
import { strings } from "./strings";
import { TabStrip, tabName } from "./TabStrip";
import { ToolList, ToolMenu } from "./Tools";

const TerminalView = lazy(async () => ({ default: (await import("@/features/terminal/TerminalView")).TerminalView }));
const ReviewTab = lazy(async () => ({ default: (await import("@/features/review/ReviewTab")).ReviewTab }));
const TasksTab = lazy(async () => ({ default: (await import("@/features/ledger/TasksTab")).TasksTab }));
const TrajectoryTab = lazy(async () => ({
  default: (await import("@/features/trajectory/TrajectoryTab")).TrajectoryTab,
}));

export function Panel({ dock }: { dock: Dock }) {
  const t = useStrings(strings);
  const owner = useOwner();
  const tabs = tabsIn({ tabs: usePanel((state) => state.tabs) }, owner?.key, dock);
  const active = usePanel((state) => activeTab(state, owner?.key, dock));
  const right = dock === "right";

  return (
    <>
      <div
        data-tauri-drag-region={right || undefined}
        className={clsx("flex shrink-0 items-center gap-1 px-2", right ? "h-12" : "h-10")}
      >
        {owner && active && (
          <>
            <TabStrip tabs={tabs} active={active} label={t.docks[dock]} />
            <ToolMenu owner={owner} dock={dock} />
          </>
        )}
        <div className="ml-auto flex items-center">
          <IconButton icon={right ? PanelRight : ChevronDown} label={t.hide[dock]} onClick={() => hideDock(dock)} />
          {right && <WindowButtons />}
        </div>
      </div>
      <div className="relative flex min-h-0 flex-1">
        {!owner && <p className="m-auto p-6 text-center text-caption text-faint">{t.noProject}</p>}
        {owner && !active && <ToolList owner={owner} dock={dock} />}
        {owner &&
          tabs.map((tab) => (
            // Hidden and not removed, so that it keeps its place and its size.
            <div
              key={`${tab.owner} ${tab.id}`}
              role="tabpanel"
              aria-label={tabName(tab, t)}
              className={clsx("absolute inset-0 flex flex-col", tab !== active && "invisible")}
            >
              <ErrorBoundary>
                <Suspense>
                  <Content owner={owner} tab={tab} inView={tab === active} />
                </Suspense>
              </ErrorBoundary>
            </div>
          ))}
      </div>
    </>
  );
}

function Content({ owner, tab, inView }: { owner: Owner; tab: PlacedTab; inView: boolean }) {
  switch (tab.kind) {
    case "tree":
      return <FileTree cwd={owner.cwd} inView={inView} />;
    case "trajectory":
      return <TrajectoryTab session={tab.owner} cwd={owner.cwd} inView={inView} />;
    case "review":
      return <ReviewTab owner={owner} tab={tab} inView={inView} />;
    case "tasks":
      return <TasksTab owner={owner} task={tab.task} inView={inView} />;
    case "file":
      return <Viewer tab={tab} inView={inView} />;
    case "terminal":
      return inView && <TerminalView owner={owner} tab={tab} />;
  }
}
