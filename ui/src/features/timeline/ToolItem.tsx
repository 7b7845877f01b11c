import clsx from "clsx";
import { Markdown } from "@/components/markdown/Markdown";
import { Badge } from "@/components/Status";
import { useItemText, useLog } from "@/features/session/live";
import { useStrings } from "@/i18n";
import type { Item, ToolCall } from "@/kernel";
import { plainOutput } from "@/lib/text";
import { ACTION_ICONS, CallDetails, LineCounts, useTarget } from "./Call";
import { Excerpt, Inset, Output } from "./Inset";
import { type Fold, Line } from "./Line";
import { strings } from "./strings";

interface ToolItemProps {
  item: Item;
  call: ToolCall;
  steps: number;
  fold: Fold;
}

export function ToolItem({ item, call, steps, fold }: ToolItemProps) {
  const t = useStrings(strings);
  const target = useTarget(call);
  const { action, name, changes, exit_code, background } = call;
  const { status } = item;
  const asking = useLog((log) => log.requests.some((request) => request.item === item.id));
  const running = status === "running" && !asking;
  // "Edited" would be untrue of an edit that was refused or failed. A command that exited has still run.
  const tense = running ? "running" : status === "completed" || exit_code !== null ? "done" : "asked";

  return (
    <>
      <Line icon={ACTION_ICONS[action]} fold={fold}>
        <span className={clsx(action === "other" ? "max-w-3/5 truncate" : "", "shrink-0", running && "shimmer")}>
          {action === "other" ? name : t.verbs[action][tense]}
        </span>
        <span className={clsx("truncate text-soft", action !== "subagent" && "font-mono text-small")}>
          {target.slice(0, 300)}
        </span>
        <LineCounts changes={changes} />
        {steps > 0 && <span className="shrink-0 text-small">{t.steps(steps)}</span>}
        {background && <Badge>{t.background}</Badge>}
        {status !== "running" && status !== "completed" && (
          <span className={clsx("shrink-0 text-small", status === "failed" ? "text-danger" : "text-warning")}>
            {status === "failed" && exit_code ? t.exitCode(exit_code) : t.itemStatus[status]}
          </span>
        )}
      </Line>
      {fold.open && (
        <Inset className="mt-0.5 mb-2">
          {action !== "subagent" && <CallDetails call={call} />}
          <ToolOutput item={item} action={action} />
        </Inset>
      )}
      {!fold.open && running && action === "command" && <LatestOutput item={item.id} />}
    </>
  );
}

function ToolOutput({ item, action }: { item: Item; action: ToolCall["action"] }) {
  const t = useStrings(strings);
  const text = useItemText(item.id);
  if (!text.trim()) {
    if (action !== "command") return null;
    return <p className="px-3 py-2 text-faint text-small">{item.status === "running" ? t.noOutputYet : t.noOutput}</p>;
  }
  return (
    <Excerpt text={text} whole={item.full_text}>
      {(text) =>
        action === "subagent" ? <Markdown text={text} className="p-3 text-caption" /> : <Output text={text} />
      }
    </Excerpt>
  );
}

/** The last line that a running command printed, so that a long build is seen to move. */
function LatestOutput({ item }: { item: number }) {
  const line = plainOutput(useItemText(item).slice(-500)).split("\n").at(-1);
  return line ? <p className="truncate pb-1 pl-5.5 font-mono text-faint text-small">{line}</p> : null;
}
