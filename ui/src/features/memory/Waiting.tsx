import { useQuery } from "@tanstack/react-query";
import { Brain } from "lucide-react";
import { Badge } from "@/components/Status";
import { openSettings } from "@/features/settings/page";
import { useSettings } from "@/features/settings/settings";
import { useStrings } from "@/i18n";
import { commands } from "@/kernel";
import { labels } from "./labels";

/** A line in the sidebar, only while proposals wait. */
export function WaitingProposals() {
  const t = useStrings(labels);
  const isOff = useSettings(({ memory }) => memory.mode === "off");
  // Asking also distils what hooks recorded while the user was in a terminal.
  const { data: count } = useQuery({
    queryKey: ["memory", "waiting", isOff],
    queryFn: commands.memoryWaiting,
    refetchOnWindowFocus: "always",
  });
  if (!count) return null;
  return (
    <button
      type="button"
      className="flex h-8 w-full items-center gap-2 rounded-lg px-2 text-soft hover:bg-hover hover:text-ink"
      onClick={() => openSettings("memory", "memory_inbox")}
    >
      <Brain />
      <span className="truncate">{t.waiting}</span>
      <Badge>{count}</Badge>
    </button>
  );
}
