import clsx from "clsx";
import { Brain } from "lucide-react";
import { useLog } from "@/features/session/live";
import { useLocale, useStrings } from "@/i18n";
import { formatDuration } from "@/i18n/format";
import type { Item } from "@/kernel";
import { withoutEscapes } from "@/lib/text";
import { ItemMarkdown } from "./ItemMarkdown";
import { type Fold, Line } from "./Line";
import { strings } from "./strings";

export function ReasoningItem({ item, fold }: { item: Item; fold: Fold }) {
  const t = useStrings(strings);
  const locale = useLocale();
  const running = item.status === "running";
  const hasText = useLog((log) => Boolean(log.texts.get(item.id)));
  const took = (item.ended_at ?? item.started_at) - item.started_at;
  return (
    <>
      <Line icon={Brain} fold={hasText ? fold : undefined}>
        <span className={clsx("shrink-0", running && "shimmer")}>{running ? t.thinking : t.thought}</span>
        {took >= 1000 && <span className="shrink-0">{formatDuration(took, locale)}</span>}
        {running && !fold.open && <LatestThought item={item.id} />}
      </Line>
      {fold.open && <ItemMarkdown item={item} className="mb-2 ml-1.5 border-l pl-4 text-caption text-soft" />}
    </>
  );
}

function LatestThought({ item }: { item: number }) {
  const line = useLog((log) => {
    const text = (log.texts.get(item) ?? "").trimEnd();
    const start = text.lastIndexOf("\n") + 1;
    return text.slice(start, start + 200);
  });
  return <span className="truncate">{withoutEscapes(line).replace(/[*`#]/g, "")}</span>;
}
