import clsx from "clsx";
import { Command, Inbox, type LucideIcon, Search, Settings, SquarePen } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { IconButton } from "@/components/Button";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import { ResizeHandle } from "@/components/ResizeHandle";
import { AttentionCount } from "@/features/attention/AttentionCount";
import { showAttention } from "@/features/attention/actions";
import { strings as attentionStrings } from "@/features/attention/strings";
import { focusDraft } from "@/features/composer/drafts";
import { showPalette } from "@/features/palette/actions";
import { strings as paletteStrings } from "@/features/palette/strings";
import { focusedDraft } from "@/features/panel/owner";
import { startNewSession } from "@/features/panes/store";
import { showSearch } from "@/features/search/actions";
import { openSettings } from "@/features/settings/page";
import { Keys } from "@/features/shortcuts/Keys";
import { useStrings } from "@/i18n";
import { useLaunched } from "@/lib/launch";
import { SessionTree } from "./SessionTree";
import { SidebarToggle } from "./SidebarToggle";
import { LEAST_WIDTH, useSidebar } from "./store";
import { strings } from "./strings";

export function Sidebar() {
  const t = useStrings(strings);
  const { attention } = useStrings(attentionStrings);
  const { palette } = useStrings(paletteStrings);
  const shown = useSidebar((state) => state.shown);
  const width = useSidebar((state) => state.width);
  const launched = useLaunched();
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
      <div data-tauri-drag-region className="mt-1.25 flex h-12 shrink-0 items-center justify-between pr-1.5 pl-2.5">
        <SidebarToggle />
        <IconButton icon={Command} label={palette} onClick={showPalette} />
      </div>
      <div className="pr-1 pl-2">
        <Action icon={SquarePen} label={t.newSession} action="session.new" onClick={() => startNewSession()} />
        <Action icon={Search} label={t.search} action="search.show" onClick={() => showSearch()} />
        <Action icon={Inbox} label={attention} action="attention.show" onClick={showAttention}>
          <AttentionCount />
        </Action>
      </div>
      <ErrorBoundary>{launched ? <SessionTree /> : <div className="flex-1" />}</ErrorBoundary>
      <div className="py-2 pr-1 pl-2">
        <Action icon={Settings} label={t.settings} action="settings.open" onClick={() => openSettings()} />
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

interface ActionProps {
  icon: LucideIcon;
  label: string;
  /** The action whose shortcut is hinted at. */
  action: string;
  onClick(): void;
  children?: ReactNode;
}

function Action({ icon: Icon, label, action, onClick, children }: ActionProps) {
  return (
    <button
      type="button"
      className="group flex h-8 w-full items-center gap-2 rounded-lg px-2 hover:bg-hover"
      onClick={onClick}
    >
      <Icon className="text-soft" />
      <span className="truncate">{label}</span>
      {children}
      <span className="hidden group-hover:contents group-focus-visible:contents">
        <Keys action={action} />
      </span>
    </button>
  );
}
