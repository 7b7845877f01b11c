import { Markdown } from "@/components/markdown/Markdown";
import { useItemText } from "@/features/session/live";
import type { Item } from "@/kernel";

/** The only part that a delta draws again. */
export function ItemMarkdown({ item, className }: { item: Item; className: string }) {
  return <Markdown text={useItemText(item.id)} streaming={item.status === "running"} className={className} />;
}
