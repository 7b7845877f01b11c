import clsx from "clsx";
import { Brain, CornerDownRight } from "lucide-react";
import { memo } from "react";
import { Markdown } from "@/components/markdown/Markdown";
import { Thumbnail } from "@/components/Thumbnail";
import { useItemText, useLog } from "@/features/session/live";
import { useLocale, useStrings } from "@/i18n";
import { formatDuration } from "@/i18n/format";
import type { Image, Item } from "@/kernel";
import { type Fold, Line } from "./Line";
import { NoticeItem } from "./NoticeItem";
import { PlanItem } from "./PlanItem";
import { strings } from "./strings";
import { ToolItem } from "./ToolItem";

interface ItemRowProps {
  item: Item;
  /** How many subagents it is inside. */
  depth: number;
  open: boolean;
  /** How many items are inside it. */
  steps: number;
  onToggle(item: number, open: boolean): void;
}

export const ItemRow = memo(({ item, depth, open, steps, onToggle }: ItemRowProps) => (
  <div
    data-testid={`item-${item.kind.type}`}
    data-status={item.status}
    className={clsx("flow-root", depth > 0 && "border-l pl-4")}
    style={{ marginLeft: depth > 0 ? (depth - 1) * 23 + 6 : 0 }}
  >
    <Content item={item} steps={steps} fold={{ open, onToggle: () => onToggle(item.id, !open) }} />
  </div>
));

function Content({ item, steps, fold }: { item: Item; steps: number; fold: Fold }) {
  const { kind } = item;
  switch (kind.type) {
    case "prompt":
      return <PromptItem item={item} images={kind.images} steer={kind.steer} />;
    case "message":
      return <ItemMarkdown item={item} className="py-2 empty:hidden" />;
    case "reasoning":
      return <ReasoningItem item={item} fold={fold} />;
    case "tool":
      return <ToolItem item={item} call={kind.call} steps={steps} fold={fold} />;
    case "plan":
      return <PlanItem item={item} steps={kind.steps} />;
    case "notice":
      return <NoticeItem item={item} notice={kind.notice} fold={fold} />;
  }
}

/** The only part that a delta draws again. */
function ItemMarkdown({ item, className }: { item: Item; className: string }) {
  return <Markdown text={useItemText(item.id)} streaming={item.status === "running"} className={className} />;
}

function PromptItem({ item, images, steer }: { item: Item; images: Image[]; steer: boolean }) {
  const t = useStrings(strings);
  const text = useItemText(item.id);
  return (
    <div className="ml-auto flex max-w-[min(576px,88%)] flex-col items-end gap-1.5 py-3">
      {steer && (
        <span className="flex items-center gap-1 text-faint text-small">
          <CornerDownRight className="size-3" />
          {t.steered}
        </span>
      )}
      {images.length > 0 && (
        <div className="flex flex-wrap justify-end gap-1.5">
          {images.map((image) => (
            <Thumbnail key={image.blob.id} image={image} />
          ))}
        </div>
      )}
      {text && (
        <p className="max-h-80 cursor-auto select-text overflow-y-auto whitespace-pre-wrap rounded-xl rounded-tr-xs bg-hover px-3 py-2 wrap-anywhere">
          {text}
        </p>
      )}
    </div>
  );
}

function ReasoningItem({ item, fold }: { item: Item; fold: Fold }) {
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
  return <span className="truncate">{line.replace(/[*`#]/g, "")}</span>;
}
