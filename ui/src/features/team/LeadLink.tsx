import { useQuery } from "@tanstack/react-query";
import { CornerLeftUp } from "lucide-react";
import { useStrings } from "@/i18n";
import { commands, type SessionId } from "@/kernel";
import { backToLead } from "./open";
import { strings } from "./strings";

/** In the title of a child's pane. */
export default function LeadLink({ lead }: { lead: SessionId }) {
  const t = useStrings(strings);
  const { data: isRun } = useQuery({
    queryKey: ["is-run", lead],
    queryFn: async () => Boolean((await commands.sessionPage(lead, null, 1)).session.workflow),
  });
  const label = isRun ? t.runLink : t.leadLink;
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className="pointer-events-auto flex h-6 shrink-0 items-center gap-1 rounded-md bg-selected px-1.5 text-small text-soft hover:text-ink"
      // Or else a press would begin to drag the pane.
      onPointerDown={(press) => press.stopPropagation()}
      onClick={() => backToLead(lead)}
    >
      <CornerLeftUp className="size-3" />
      <span className="@max-md:hidden">{isRun ? t.run : t.parties.lead}</span>
    </button>
  );
}
