import clsx from "clsx";
import { Columns2, Rows2, SquareX } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "@/components/Button";
import { PanelToggles, TrajectoryButton } from "@/features/panel/PanelToggles";
import { SidebarToggle } from "@/features/sidebar/SidebarToggle";
import { useSidebarShown } from "@/features/sidebar/store";
import { useStrings } from "@/i18n";
import { AfterLaunch } from "@/lib/launch";
import { dragPane } from "./dragPane";
import { type PaneId, panesOf, topCorner } from "./layout";
import { canSplit, closePane, splitPane, usePanes } from "./store";
import { strings } from "./strings";

/** Dragging the title moves the pane; dragging the rest moves the window. */
export function PaneHeader({ pane, children }: { pane: PaneId; children: ReactNode }) {
  const t = useStrings(strings);
  const layout = usePanes((state) => state.layout);
  const focused = usePanes((state) => state.focused === pane);
  const splittable = usePanes(canSplit);
  const sidebarShown = useSidebarShown();
  const several = panesOf(layout).length > 1;
  const inCorner = topCorner(layout, "right") === pane;

  return (
    <header data-tauri-drag-region className="flex h-12 shrink-0 items-center px-2">
      <AfterLaunch>
        {!sidebarShown && topCorner(layout, "left") === pane && <SidebarToggle />}
        <div
          data-testid="pane-title"
          className={clsx(
            "flex h-8 min-w-0 touch-none items-center gap-2 rounded-lg px-2",
            several ? "cursor-grab hover:bg-hover active:cursor-grabbing" : "pointer-events-none",
            !focused && "text-soft",
          )}
          onPointerDown={(press) => dragPane(pane, press)}
        >
          {children}
        </div>
        <div className="ml-auto flex items-center pl-2">
          <TrajectoryButton pane={pane} />
          {splittable && (
            <div className={clsx("flex", inCorner ? "@max-md:hidden" : "@max-3xs:hidden")}>
              <IconButton icon={Columns2} label={t.splitRight} onClick={() => splitPane(pane, "right")} />
              <IconButton icon={Rows2} label={t.splitDown} onClick={() => splitPane(pane, "bottom")} />
            </div>
          )}
          {several && <IconButton icon={SquareX} label={t.close} onClick={() => closePane(pane)} />}
          {inCorner && <PanelToggles />}
        </div>
      </AfterLaunch>
    </header>
  );
}
