import clsx from "clsx";
import { useLayoutEffect, useRef } from "react";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import { ResizeHandle } from "@/components/ResizeHandle";
import { LoadError } from "@/components/Status";
import { focusDraft } from "@/features/composer/drafts";
import { focusedDraft } from "@/features/panel/owner";
import { useStrings } from "@/i18n";
import { afterLaunch } from "@/lib/launch";
import { LEAST_WIDTH, useSidebar } from "./store";
import { strings } from "./strings";

const useContent = afterLaunch(() => import("./SidebarContent"));

export function Sidebar() {
  const t = useStrings(strings);
  const { module: content, error } = useContent();
  const shown = useSidebar((state) => state.shown);
  const width = useSidebar((state) => state.width);
  const cssWidth = `min(${width}px, 50vw)`;
  const nav = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    // Hidden, it would drop the focus. React hears no events while it commits, hence the microtask.
    if (!shown && nav.current?.contains(document.activeElement)) queueMicrotask(() => focusDraft(focusedDraft()));
  }, [shown]);

  return (
    <nav
      ref={nav}
      aria-label={t.sidebar}
      inert={!shown}
      style={{ width: cssWidth, marginLeft: shown ? 0 : `calc(-1 * ${cssWidth})` }}
      className={clsx(
        "relative flex shrink-0 flex-col duration-200",
        shown ? "transition-[margin]" : "invisible transition-[margin,visibility]",
      )}
    >
      {content && (
        <ErrorBoundary>
          <content.SidebarContent />
        </ErrorBoundary>
      )}
      {error !== undefined && <LoadError error={error} />}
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
