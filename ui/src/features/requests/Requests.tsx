import { useMutation } from "@tanstack/react-query";
import { CirclePause, Columns2, ListTodo, type LucideIcon, MessageCircleQuestionMark } from "lucide-react";
import { IconButton } from "@/components/Button";
import { Badge, ErrorNote } from "@/components/Status";
import { PlanGateNote } from "@/features/gates/Signs";
import { isBuiltIn, useHarness, useHarnessName } from "@/features/harnesses/queries";
import { useLog } from "@/features/session/live";
import { openChild } from "@/features/team/open";
import { ACTION_ICONS } from "@/features/timeline/Call";
import { useStrings } from "@/i18n";
import { type Answer, commands, type Request, type RequestKind } from "@/kernel";
import { Approval, Pause, PlanApproval } from "./Approval";
import { handleChoiceKey } from "./Choices";
import { Questions } from "./Questions";
import { strings } from "./strings";
import { forgetUnsent, RequestKey } from "./unsent";
import { useBorrowedFocus } from "./useBorrowedFocus";

/** The oldest request that waits, as a card. `focused` says that its pane is the one in use. */
export function Requests({ focused }: { focused: boolean }) {
  const [first, ...others] = useLog((log) => log.requests);
  return first && <Card key={first.id} request={first} behind={others.length} focused={focused} />;
}

function heading(kind: RequestKind, who: string, t: typeof strings.en): [LucideIcon, string] {
  switch (kind.type) {
    case "approval":
      return [ACTION_ICONS[kind.call.action], t.wants[kind.call.action](who, kind.call.name)];
    case "plan":
      return [ListTodo, t.hasPlan(who)];
    case "questions":
      return [MessageCircleQuestionMark, t.asks(who)];
  }
}

function Card({ request, behind, focused }: { request: Request; behind: number; focused: boolean }) {
  const t = useStrings(strings);
  const session = useLog((log) => log.session);
  const card = useBorrowedFocus(focused);
  const { kind, subagent, origin } = request;
  const harness = useHarnessName(session.config.harness);
  const info = useHarness(session.config.harness);
  const builtIn = !origin && info !== undefined && isBuiltIn(info);
  // What a step's harness asks has an origin, so no tool can pass for a pause by its name.
  const isPause = Boolean(session.workflow) && !origin && kind.type === "approval" && kind.call.name === "pause";
  const who = ((origin || session.workflow) && subagent) || harness;
  const [Icon, title] = isPause ? [CirclePause, t.paused(who)] : heading(kind, who, t);
  const key = `${session.id} ${request.id} ${request.item} ${kind.type}`;
  const send = useMutation({
    mutationFn: (answer: Answer) => commands.sessionAnswer(session.id, request.id, answer),
    onSuccess: () => forgetUnsent(key),
  });
  const answer = (answer: Answer) => (send.isIdle || send.isError) && send.mutate(answer);

  return (
    <section
      ref={card}
      aria-label={title}
      data-testid="request"
      tabIndex={-1}
      className="flex min-h-0 flex-col gap-2 overflow-y-auto rounded-2xl border bg-card pt-3 pb-1.5 outline-none short:shrink-0 focus-within:border-line-strong"
      onKeyDown={handleChoiceKey}
    >
      <div className="flex gap-2 px-3.5">
        <Icon className="h-lh text-waiting" />
        <div className="min-w-0 flex-1 wrap-anywhere">
          <h3 className="font-medium">{title}</h3>
          {origin && <p className="text-faint text-small">{t.child}</p>}
          {subagent && !origin && !session.workflow && (
            <p className="line-clamp-2 text-faint text-small">{t.subagent(subagent)}</p>
          )}
        </div>
        <span>{behind > 0 && <Badge tone="waiting">{t.more(behind)}</Badge>}</span>
        {origin && <IconButton small icon={Columns2} label={t.openChild} onClick={() => openChild(origin.session)} />}
      </div>
      <RequestKey value={key}>
        {kind.type === "approval" && !isPause && <Approval approval={kind} builtIn={builtIn} onAnswer={answer} />}
        {kind.type === "approval" && isPause && <Pause approval={kind} onAnswer={answer} />}
        {kind.type === "plan" && <PlanApproval plan={kind.plan} onAnswer={answer} />}
        {kind.type === "plan" && <PlanGateNote session={session} />}
        {kind.type === "questions" && <Questions questions={kind.questions} onAnswer={answer} />}
      </RequestKey>
      {send.error && <ErrorNote error={send.error} className="px-3 pb-1.5" />}
    </section>
  );
}
