// The selected span: its input, its output and its stored events, drawn with the timeline's own parts.

import { ChevronRight, MessageSquareShare, ScanSearch } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { useStore } from "zustand";
import { Button, IconButton } from "@/components/Button";
import { CodeBlock } from "@/components/code/CodeBlock";
import { Markdown } from "@/components/markdown/Markdown";
import { ErrorNote, Loading } from "@/components/Status";
import { useHarnessName } from "@/features/harnesses/queries";
import { LiveContext, LiveSession } from "@/features/session/live";
import { fromPage } from "@/features/session/log";
import { CallDetails, prettyJson } from "@/features/timeline/Call";
import { Excerpt } from "@/features/timeline/Excerpt";
import { Inset, Output } from "@/features/timeline/Inset";
import { useNoticeWords } from "@/features/timeline/noticeWords";
import { PlanItem } from "@/features/timeline/PlanItem";
import { ScreenshotItem } from "@/features/timeline/ScreenshotItem";
import { strings as timelineStrings } from "@/features/timeline/strings";
import { useLocale, useStrings } from "@/i18n";
import { formatTokens } from "@/i18n/format";
import { useKernelWords } from "@/i18n/kernel";
import { type Answer, commands, type ItemView, type Request, type Span, type SpanDetail } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { useExtent, useModel } from "./model";
import { Outcome, SpanSign } from "./Signs";
import { strings } from "./strings";
import { useLatest } from "./useLatest";
import { formatAmount, formatClock, formatLength, isInChat, lengthOf, nameOf, tokensOf } from "./words";

export function Details({ span: selected }: { span: Span }) {
  const t = useStrings(strings);
  const locale = useLocale();
  const model = useModel();
  const { seq } = useExtent();
  const { id } = selected;
  const { data, error, retry } = useLatest([id, selected.end === null && seq], () =>
    commands.trajectorySpan(model.session, id),
  );
  const detail = data?.span.id === id ? data : undefined;
  const span = detail?.span ?? selected;
  // A span that was selected while it ran has ended.
  useEffect(() => {
    if (model.state.selected?.id === span.id && model.state.selected.end !== span.end)
      model.store.setState({ selected: span });
  }, [model, span]);

  const facts = [
    formatLength(lengthOf(span, model.feed.end), locale),
    span.waited > 0 && t.waited(formatLength(span.waited, locale)),
    span.kind !== "turn" && t.turn(span.turn),
    useHarnessName(span.harness ?? ""),
    detail?.turn?.undone.conversation ? t.undone : detail?.turn?.undone.files && t.filesUndone,
    formatClock(span.started_at, locale),
  ];
  return (
    <section aria-label={t.tabs.span} data-testid="trajectory-details" className="flex flex-col gap-3 px-2">
      <div>
        <div className="flex min-h-7 items-center gap-2">
          <SpanSign span={span} />
          <h3 className="truncate font-medium">{nameOf(span, locale)}</h3>
          <Outcome span={span} />
          <IconButton icon={ScanSearch} label={t.zoomToSpan} className="ml-auto" onClick={() => model.zoomTo(span)} />
          {isInChat(span) && (
            <Button onClick={() => model.reveal(span.item)}>
              <MessageSquareShare className="size-3.5" />
              {t.showInChat}
            </Button>
          )}
        </div>
        <p className="select-text text-faint text-small tabular-nums">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      {error ? (
        <ErrorNote error={error} onRetry={retry} />
      ) : detail ? (
        <Contents key={id} detail={detail} />
      ) : (
        <Loading />
      )}
    </section>
  );
}

function Contents({ detail }: { detail: SpanDetail }) {
  const t = useStrings(strings);
  const { session, feed } = useModel();
  const page = useStore(feed.store, (state) => state.page);
  const { span, item, request, answer } = detail;
  // The timeline's parts read from a session. This one holds only the item, and follows nothing.
  const live = useMemo(() => {
    const live = new LiveSession(session);
    live.store.setState({ log: page && fromPage({ ...page, items: item ? [item] : [] }) });
    return live;
  }, [session, page, item]);

  function body() {
    if (request) return <RequestParts request={request} answer={answer} />;
    if (span.kind === "turn") return <TurnParts detail={detail} />;
    if (span.kind === "latency") return <p className="text-caption text-soft">{t.latencyHelp}</p>;
    return item && <ItemParts view={item} />;
  }
  return (
    <LiveContext value={live}>
      {body()}
      <StoredEvents detail={detail} />
    </LiveContext>
  );
}

function Part({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div>
      <h4 className="pb-1 font-medium text-faint text-small">{name}</h4>
      <Inset>{children}</Inset>
    </div>
  );
}

const Plain = ({ children }: { children: ReactNode }) => (
  <p className="select-text whitespace-pre-wrap px-3 py-2 text-caption wrap-anywhere">{children}</p>
);

const Prose = ({ text }: { text: string }) => <Markdown text={text} className="px-3 py-2 text-caption" />;

function ItemParts({ view: { item, text } }: { view: ItemView }) {
  const t = useStrings(strings);
  const noticeWords = useNoticeWords();
  const timeline = useStrings(timelineStrings);
  const { kind, full_text, status } = item;
  if (kind.type === "plan") return <PlanItem item={item} steps={kind.steps} />;
  if (kind.type === "screenshot") return <ScreenshotItem image={kind.image} />;
  if (kind.type === "prompt") {
    const attached = [...kind.images, ...kind.pastes].map(({ name }) => name || timeline.pastedText);
    return (
      <Part name={t.input}>
        {text && <Plain>{text}</Plain>}
        {attached.length > 0 && <Plain>{attached.join(timeline.comma)}</Plain>}
      </Part>
    );
  }
  const call = kind.type === "tool" ? kind.call : null;
  const isProse = call ? call.action === "subagent" : kind.type !== "notice";
  const silence =
    kind.type === "notice"
      ? timeline.notices[kind.notice]
      : status === "running"
        ? timeline.noOutputYet
        : timeline.noOutput;
  return (
    <>
      {call && (
        <Part name={t.input}>
          <CallDetails call={call} />
        </Part>
      )}
      <Part name={call?.exit_code ? `${t.output} · ${timeline.exitCode(call.exit_code)}` : t.output}>
        {text.trim() || full_text ? (
          <Excerpt text={kind.type === "notice" ? noticeWords(kind.notice, text) : text} whole={full_text} fromEnd>
            {(part, all, atEnd) =>
              isProse ? (
                <Prose text={part} />
              ) : (
                <Output text={part} all={all} fromStart={!atEnd || call?.action !== "command"} />
              )
            }
          </Excerpt>
        ) : (
          <p className="px-3 py-2 text-faint text-small">{silence}</p>
        )}
      </Part>
    </>
  );
}

function TurnParts({ detail: { turn, item, reply } }: { detail: SpanDetail }) {
  const t = useStrings(strings);
  const kernelWords = useKernelWords();
  const timeline = useStrings(timelineStrings);
  const locale = useLocale();
  const { usage, failure } = turn ?? {};
  const spent = usage && [
    tokensOf(usage) > 0 && timeline.tokens(formatTokens(usage.input_tokens), formatTokens(usage.output_tokens)),
    formatAmount(usage, locale),
  ];
  return (
    <>
      <p className="text-caption text-soft tabular-nums empty:hidden">{spent?.filter(Boolean).join(" · ")}</p>
      {item ? <ItemParts view={item} /> : <p className="text-caption text-soft">{timeline.unprompted}</p>}
      {reply && (
        <Part name={t.output}>
          <Prose text={reply} />
        </Part>
      )}
      {failure && (
        <Part name={timeline.failures[failure.class].title}>
          <Output text={kernelWords(failure.message)} fromStart />
          {failure.stderr && <Output text={failure.stderr} />}
        </Part>
      )}
    </>
  );
}

function RequestParts({ request: { kind }, answer }: { request: Request; answer: Answer | null }) {
  const t = useStrings(strings);
  const words =
    answer?.type === "reply" ? answer.answers.flat().join("\n") : answer?.type === "refuse" && answer.reason;
  return (
    <>
      <Part name={t.input}>
        {kind.type === "approval" && kind.reason && <Plain>{kind.reason}</Plain>}
        {kind.type === "approval" && <CallDetails call={kind.call} />}
        {kind.type === "plan" && <Prose text={kind.plan} />}
        {kind.type === "questions" && kind.questions.map(({ text }, index) => <Plain key={index}>{text}</Plain>)}
      </Part>
      {answer && (
        <Part name={t.output}>
          <Plain>{t.answers[answer.type]}</Plain>
          {words && <Plain>{words}</Plain>}
        </Part>
      )}
    </>
  );
}

function StoredEvents({ detail: { events, more_events } }: { detail: SpanDetail }) {
  const t = useStrings(strings);
  const locale = useLocale();
  const [open, setOpen] = useState(false);
  return (
    <div className="flex flex-col gap-2">
      <Button variant="ghost" aria-expanded={open} className="-ml-2 self-start" onClick={() => setOpen(!open)}>
        <ChevronRight className={open ? "size-3.5 rotate-90" : "size-3.5"} />
        {t.stored(events.length)}
      </Button>
      {open && more_events && <p className="text-faint text-small">{t.moreEvents}</p>}
      {open &&
        events.map(({ seq, at, json, cut }) => (
          <div key={seq} data-testid="stored-event">
            <p className="pb-1 text-faint text-small tabular-nums">{`${t.event(seq)} · ${formatClock(at, locale)}`}</p>
            <CodeBlock code={revealHidden(prettyJson(json))} language="json" />
            {cut && <p className="pt-1 text-faint text-small">{t.cutEvent}</p>}
          </div>
        ))}
    </div>
  );
}
