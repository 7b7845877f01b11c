import clsx from "clsx";
import { memo, type ReactNode } from "react";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import { DelegateCard } from "@/features/delegation/DelegateCard";
import { HandoffDivider } from "@/features/handoff/Divider";
import { UndoneLine } from "@/features/undo/TimelineParts";
import type { Item } from "@/kernel";
import { ItemMarkdown } from "./ItemMarkdown";
import type { Fold } from "./Line";
import { NoticeItem } from "./NoticeItem";
import { PlanItem } from "./PlanItem";
import { PromptItem } from "./PromptItem";
import { ReasoningItem } from "./ReasoningItem";
import { RunLine } from "./RunLine";
import type { Row } from "./rows";
import { ScreenshotItem } from "./ScreenshotItem";
import { ToolItem } from "./ToolItem";
import { TurnEnd } from "./TurnEnd";
import { useTargetIn, useTimelineView } from "./view";

/** Rows are made anew whenever an item changes, so they are compared by what they hold. */
function isSame(before: Row, after: Row): boolean {
  const earlier = new Map<string, unknown>(Object.entries(before));
  return Object.entries(after).every(([field, value]) => {
    const was = earlier.get(field);
    if (!Array.isArray(value) || !Array.isArray(was)) return value === was;
    return value.length === was.length && value.every((item, index) => item === was[index]);
  });
}

const opensTurn = ({ kind, parent }: Item) => kind.type === "prompt" && !kind.steer && parent === null;

/** A `nested` row is of a child session. Its item is not marked, since the numbers here are the parent's. */
export const RowView = memo(
  ({ row, nested }: { row: Row; nested?: boolean }) => {
    const { toggle } = useTimelineView();
    const open = row.type !== "turn" && row.open;
    const fold = { open, onToggle: () => toggle(row.key, !open) };
    return (
      <div data-row={!nested || undefined} className="flex">
        {Array.from({ length: row.depth }, (_, level) => (
          <div key={level} className="ml-1.5 w-4 shrink-0 border-l" />
        ))}
        <div className="min-w-0 flex-1">
          <ErrorBoundary>
            {row.type === "turn" && <TurnEnd turn={row.of} items={row.items} whole={row.whole} />}
            {row.type === "undone" && <UndoneLine turns={row.turns} fold={fold} />}
            {row.type === "run" && <RunLine items={row.items} live={row.live} fold={fold} />}
            {row.type === "item" && opensTurn(row.item) && <HandoffDivider turn={row.turn} />}
            {row.type === "delegate" && <DelegateCard id={row.member} fold={fold} />}
            {row.type === "item" && nested && <Content item={row.item} steps={row.steps} fold={fold} />}
            {row.type === "item" && !nested && (
              <ItemFrame item={row.item}>
                <Content item={row.item} steps={row.steps} fold={fold} />
              </ItemFrame>
            )}
          </ErrorBoundary>
        </div>
      </div>
    );
  },
  (before, after) => isSame(before.row, after.row),
);

function ItemFrame({ item, children }: { item: Item; children: ReactNode }) {
  const tinted = useTargetIn(item.id)?.tint;
  return (
    <div
      data-item={item.id}
      data-testid={`item-${item.kind.type}`}
      data-status={item.status}
      data-tinted={tinted || undefined}
      className={clsx("flow-root", tinted && "-mx-2 rounded-lg bg-link/10 px-2")}
    >
      {children}
    </div>
  );
}

function Content({ item, steps, fold }: { item: Item; steps: number; fold: Fold }) {
  const { kind } = item;
  switch (kind.type) {
    case "prompt":
      return <PromptItem item={item} kind={kind} />;
    case "message":
      return <ItemMarkdown item={item} className="py-2 empty:hidden" />;
    case "reasoning":
      return <ReasoningItem item={item} fold={fold} />;
    case "tool":
      return <ToolItem item={item} call={kind.call} steps={steps} fold={fold} />;
    case "plan":
      return <PlanItem item={item} steps={kind.steps} />;
    case "screenshot":
      return <ScreenshotItem image={kind.image} />;
    case "notice":
      return <NoticeItem item={item} notice={kind.notice} fold={fold} />;
  }
}
