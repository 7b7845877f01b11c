import clsx from "clsx";
import { FileLink } from "@/components/markdown/FileLink";
import { Markdown } from "@/components/markdown/Markdown";
import { Badge } from "@/components/Status";
import { strings as delegationStrings } from "@/features/delegation/strings";
import { useItemText, useLog } from "@/features/session/live";
import { useStrings } from "@/i18n";
import type { Item, ToolCall } from "@/kernel";
import { literalPattern, plainOutput, revealHidden } from "@/lib/text";
import { ACTION_ICONS, CallDetails, LineCounts, useTarget } from "./Call";
import { fileOf } from "./changes";
import { Excerpt } from "./Excerpt";
import { Inset, Output } from "./Inset";
import { type Fold, Line } from "./Line";
import { strings } from "./strings";
import { useTargetIn } from "./view";

interface CallProps {
  item: Item;
  call: ToolCall;
}

/** "Edited" would be untrue of an edit that was refused or failed. A command that failed has still run. */
export const hasHappened = (item: Item, call: ToolCall) =>
  item.status === "completed" || call.exit_code !== null || (item.status === "failed" && call.action === "command");

export function ToolItem({ item, call, steps, fold }: CallProps & { steps: number; fold: Fold }) {
  const t = useStrings(strings);
  const searched = Boolean(useTargetIn(item.id)?.words);
  return (
    <>
      <Line icon={ACTION_ICONS[call.action]} fold={fold}>
        <CallWords item={item} call={call} repeated={fold.open} />
        {steps > 0 && <span className="shrink-0 text-small">{t.steps(steps)}</span>}
      </Line>
      {fold.open ? (
        <Inset className="mt-0.5 mb-2">
          {(call.action !== "subagent" || searched) && <CallDetails call={call} unabridged={searched} />}
          <ToolOutput item={item} call={call} />
        </Inset>
      ) : (
        <LatestOutput item={item} call={call} />
      )}
    </>
  );
}

/** A call's verb, target and outcome, as the words of a `Line`. A `repeated` target is found below, not here. */
export function CallWords({ item, call, repeated }: CallProps & { repeated?: boolean }) {
  const t = useStrings(strings);
  const target = revealHidden(useTarget(call).slice(0, 300).replace(/\s+/g, " "));
  const { action, name, changes, exit_code, background } = call;
  const { status } = item;
  const asking = useLog((log) => log.requests.some((request) => request.item === item.id));
  const running = status === "running" && !asking;
  const tense = running ? "running" : hasHappened(item, call) ? "done" : "asked";
  const file = fileOf(call);
  const teamVerb = new Map(Object.entries(useStrings(delegationStrings).tools)).get(name);
  const style = clsx(
    "truncate text-soft",
    action !== "subagent" && !teamVerb && "font-mono text-small",
    !repeated && "select-text",
  );
  return (
    <>
      <span className={clsx(action === "other" && "max-w-64 truncate", "shrink-0", running && "shimmer")}>
        {teamVerb ?? (action === "other" ? name : t.verbs[action][tense])}
      </span>
      {file ? (
        <FileLink {...file} className={clsx(style, "pointer-events-auto relative")}>
          {target}
        </FileLink>
      ) : (
        <span className={style}>{target}</span>
      )}
      <LineCounts changes={changes} />
      {background && <Badge>{t.background}</Badge>}
      {status !== "running" && status !== "completed" && (
        <span className={clsx("shrink-0 text-small", status === "failed" ? "text-danger" : "text-warning")}>
          {status === "failed" && exit_code ? t.exitCode(exit_code) : t.itemStatus[status]}
        </span>
      )}
    </>
  );
}

function ToolOutput({ item, call }: CallProps) {
  const t = useStrings(strings);
  const text = useItemText(item.id);
  const target = useTargetIn(item.id);
  if (!text.trim() && !item.full_text) {
    if (call.action !== "command") return null;
    return <p className="px-3 py-2 text-faint text-small">{item.status === "running" ? t.noOutputYet : t.noOutput}</p>;
  }
  // An item's matches are counted through its target and its diffs before its output.
  const before = [call.target, ...call.changes.map(({ diff }) => diff)].join("\n");
  const sought = target?.words
    ? { words: target.words, nth: target.nth - (before.match(literalPattern(target.words))?.length ?? 0) }
    : undefined;
  return (
    <Excerpt text={text} whole={item.full_text} fromEnd sought={sought}>
      {(part, all, atEnd) =>
        call.action === "subagent" ? (
          <Markdown text={part} className="p-3 text-caption" />
        ) : (
          <Output text={part} all={all} fromStart={!atEnd || call.action !== "command"} />
        )
      }
    </Excerpt>
  );
}

/** The last line that a running command printed, so that a long build is seen to move. */
export function LatestOutput({ item, call }: CallProps) {
  const running = item.status === "running" && call.action === "command";
  const tail = useLog((log) => (running ? log.texts.get(item.id)?.slice(-500) : ""));
  const line = tail && plainOutput(tail).split("\n").at(-1);
  return line ? <p className="truncate pb-1 pl-5.5 font-mono text-faint text-small">{line}</p> : null;
}
