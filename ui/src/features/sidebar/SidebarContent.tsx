import { Command, Inbox, type LucideIcon, Search, Settings, SquarePen, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "@/components/Button";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import { AttentionCount } from "@/features/attention/AttentionCount";
import { showAttention } from "@/features/attention/actions";
import { strings as attentionStrings } from "@/features/attention/strings";
import { labels as automationLabels } from "@/features/automation/labels";
import { WaitingProposals } from "@/features/memory/Waiting";
import { showPalette } from "@/features/palette/actions";
import { strings as paletteStrings } from "@/features/palette/strings";
import { startNewSession } from "@/features/panes/store";
import { showSearch } from "@/features/search/actions";
import { openAutomation, openSettings } from "@/features/settings/page";
import { Keys } from "@/features/shortcuts/Keys";
import { SidebarLimits } from "@/features/usage/Limits";
import { useStrings } from "@/i18n";
import { SessionTree } from "./SessionTree";
import { SidebarToggle } from "./SidebarToggle";
import { strings } from "./strings";

export function SidebarContent() {
  const t = useStrings(strings);
  const { attention } = useStrings(attentionStrings);
  const { palette } = useStrings(paletteStrings);
  const { automation } = useStrings(automationLabels);
  return (
    <>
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
      <ErrorBoundary>
        <SessionTree />
      </ErrorBoundary>
      <ErrorBoundary>
        <SidebarLimits />
      </ErrorBoundary>
      <div className="py-2 pr-1 pl-2">
        <WaitingProposals />
        <Action icon={Workflow} label={automation} action="automation.workflows" onClick={openAutomation} />
        <Action icon={Settings} label={t.settings} action="settings.open" onClick={() => openSettings()} />
      </div>
    </>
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
