import { CornerLeftUp } from "lucide-react";
import { useStrings } from "@/i18n";
import type { SessionId } from "@/kernel";
import { backToLead } from "./open";
import { strings } from "./strings";

/** In the title of a child's pane. */
export default function LeadLink({ lead }: { lead: SessionId }) {
  const t = useStrings(strings);
  return (
    <button
      type="button"
      aria-label={t.leadLink}
      title={t.leadLink}
      className="pointer-events-auto flex h-6 shrink-0 items-center gap-1 rounded-md bg-selected px-1.5 text-small text-soft hover:text-ink"
      // Or else a press would begin to drag the pane.
      onPointerDown={(press) => press.stopPropagation()}
      onClick={() => backToLead(lead)}
    >
      <CornerLeftUp className="size-3" />
      <span className="@max-md:hidden">{t.parties.lead}</span>
    </button>
  );
}
