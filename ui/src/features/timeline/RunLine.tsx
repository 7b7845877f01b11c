import { Layers } from "lucide-react";
import { useStrings } from "@/i18n";
import type { Item, ToolAction, ToolCall } from "@/kernel";
import { ACTION_ICONS, LineCounts } from "./Call";
import { appliedChanges } from "./changes";
import { type Fold, Line } from "./Line";
import { strings } from "./strings";
import { CallWords, hasHappened, LatestOutput } from "./ToolItem";

/** Neighbouring calls as one line: the latest while they go on, and a tally afterwards. */
export function RunLine({ items, live, fold }: { items: Item[]; live: boolean; fold: Fold }) {
  const t = useStrings(strings);
  const calls = items.flatMap((item) => (item.kind.type === "tool" ? [{ item, call: item.kind.call }] : []));
  const latest = calls.findLast(({ item }) => item.status === "running") ?? calls.at(-1);
  const count = (status: Item["status"]) => calls.filter(({ item }) => item.status === status).length;

  if (live && latest && !fold.open) {
    return (
      <div data-testid="run" data-status="running">
        <Line icon={ACTION_ICONS[latest.call.action]} fold={fold}>
          <CallWords {...latest} />
          <span className="shrink-0 text-small">{t.earlierCalls(calls.length - 1)}</span>
        </Line>
        <LatestOutput {...latest} />
      </div>
    );
  }
  const done = calls.filter(({ item, call }) => hasHappened(item, call)).map(({ call }) => call);
  const phrases = tally(done).map(([action, count]) => t.tally[action](count));
  const words = phrases.join(t.comma) || t.calls(calls.length);
  return (
    <div data-testid="run" data-status={live ? "running" : "completed"}>
      <Line icon={Layers} fold={fold}>
        <span className="truncate">{words.charAt(0).toUpperCase() + words.slice(1)}</span>
        <LineCounts changes={appliedChanges(items)} />
        {(["failed", "refused", "stopped"] as const).filter(count).map((status) => (
          <span key={status} className={`shrink-0 text-small ${status === "failed" ? "text-danger" : "text-warning"}`}>
            {t.callsThat[status](count(status))}
          </span>
        ))}
      </Line>
    </div>
  );
}

/** How often each thing was done, in the order in which it first was. A file counts once. */
function tally(calls: ToolCall[]): [ToolAction, number][] {
  return [...new Set(calls.map(({ action }) => action))].map((action) => {
    const alike = calls.filter((call) => call.action === action);
    const files = alike.flatMap(({ target, changes }) => (changes.length ? changes.map(({ path }) => path) : target));
    return [action, action === "read" || action === "edit" ? new Set(files).size : alike.length];
  });
}
