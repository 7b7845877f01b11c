import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight, CircleStop, Columns2, CornerDownRight, RotateCw } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { Field } from "@/components/Field";
import { Markdown } from "@/components/markdown/Markdown";
import { Badge, ErrorNote } from "@/components/Status";
import { isReplayed } from "@/features/export/replayed";
import { CheckResults } from "@/features/gates/CheckResults";
import { Monogram } from "@/features/harnesses/Monogram";
import { useHarnessName } from "@/features/harnesses/queries";
import { useLive } from "@/features/session/live";
import { openChild } from "@/features/team/open";
import { TaskBadge, useProblemText } from "@/features/team/signs";
import { steer, useTeam } from "@/features/team/useTeam";
import type { Fold } from "@/features/timeline/Line";
import { useLocale, useStrings } from "@/i18n";
import { formatCost, formatDuration } from "@/i18n/format";
import { commands, type Member, type SessionId, type Task } from "@/kernel";
import { Activity, Following, Transcript } from "./Child";
import { Clamped } from "./Clamped";
import { strings } from "./strings";

const hasEnded = ({ progress }: Task) => ["done", "failed", "cancelled"].includes(progress.state);

/** A delegate in its parent's timeline: each task that it was given, and what came of it. */
export function DelegateCard({ id, fold }: { id: number; fold: Fold }) {
  const lead = useLive().id;
  const { team } = useTeam(lead);
  const member = team?.members.find((member) => member.id === id);
  const tasks = team?.tasks.filter(({ progress }) => progress.owner === id) ?? [];
  const latest = tasks.at(-1);
  return member && latest && <Card lead={lead} member={member} tasks={tasks} latest={latest} fold={fold} />;
}

interface CardProps {
  lead: SessionId;
  member: Member;
  tasks: Task[];
  latest: Task;
  fold: Fold;
}

function Card({ lead, member, tasks, latest, fold }: CardProps) {
  const t = useStrings(strings);
  const locale = useLocale();
  const { session, spec, spent, state } = member;
  const name = useHarnessName(spec.config.harness);
  const [following, setFollowing] = useState(false);
  // An export need not hold its children, and nothing in it can be steered.
  const steerable = !isReplayed(lead);
  const exists = steerable && state !== "starting" && (spent.turns > 0 || !hasEnded(latest));
  const open = fold.open && exists;
  const busy = exists && latest.progress.state === "working";
  const facts = [
    spec.name,
    spec.config.model,
    spent.millis >= 1000 && formatDuration(spent.millis, locale),
    spent.cost_usd && formatCost(spent.cost_usd),
  ];

  return (
    <div data-testid="delegate" data-status={latest.progress.state} className="my-2 rounded-xl border bg-inset">
      <div className="flex min-h-10 items-center gap-1 pr-1.5">
        <button
          type="button"
          aria-expanded={open}
          disabled={!exists}
          className="flex min-h-10 min-w-0 flex-1 items-center gap-2 rounded-xl pl-3 text-left text-caption -outline-offset-2"
          onClick={fold.onToggle}
        >
          <Monogram name={name} />
          <span className="truncate font-medium">{t.card(name)}</span>
          {state === "asking" ? <Badge tone="waiting">{t.asking}</Badge> : <TaskBadge state={latest.progress.state} />}
          <span className="@max-xl:hidden truncate text-faint text-small">{facts.filter(Boolean).join(" · ")}</span>
          {exists && <ChevronRight className={clsx("size-3.5 text-faint", open && "rotate-90")} />}
        </button>
        {steerable && !hasEnded(latest) && (
          <IconButton
            icon={CircleStop}
            label={t.stop}
            onClick={() => steer(lead, { type: "cancel_task", task: latest.id })}
          />
        )}
        {steerable && latest.progress.state === "failed" && (
          <IconButton
            icon={RotateCw}
            label={t.retry}
            onClick={() => steer(lead, { type: "retry_task", task: latest.id })}
          />
        )}
        {steerable && hasEnded(latest) && (
          <IconButton
            icon={CornerDownRight}
            label={t.followUp}
            aria-expanded={following}
            onClick={() => setFollowing(!following)}
          />
        )}
        {exists && <IconButton icon={Columns2} label={t.open} onClick={() => openChild(session)} />}
      </div>
      <div className="flex flex-col gap-2 border-t px-3 py-2">
        {open && (
          <Following session={session}>
            <Transcript name={name} />
          </Following>
        )}
        {(open ? [latest] : tasks).map((task) => (
          <Work key={task.id} task={task} withWords={!open} />
        ))}
        {busy && !open && (
          <Following session={session}>
            <Activity />
          </Following>
        )}
        {following && hasEnded(latest) && (
          <FollowUp lead={lead} member={member.id} name={name} onDone={() => setFollowing(false)} />
        )}
      </div>
    </div>
  );
}

/** The open conversation has the words already. */
function Work({ task: { spec, progress }, withWords }: { task: Task; withWords: boolean }) {
  const t = useStrings(strings);
  const problemText = useProblemText();
  const { result, checks, problem, round, state } = progress;
  return (
    <div className="flex flex-col gap-1 empty:hidden">
      {withWords && (
        <p className="line-clamp-2 select-text border-line-strong border-l-2 pl-2 text-caption text-soft wrap-anywhere">
          {spec.prompt.slice(0, 600)}
        </p>
      )}
      {withWords && result && state !== "working" && (
        <Clamped text={result}>
          <Markdown text={result} className="text-caption" />
        </Clamped>
      )}
      {checks.length > 0 && <CheckResults results={checks} />}
      {round > 0 && spec.rounds > 0 && (
        <p className="text-faint text-small">{t.round(Math.min(round, spec.rounds), spec.rounds)}</p>
      )}
      {problem && <p className="select-text text-caption text-danger wrap-anywhere">{problemText(problem)}</p>}
    </div>
  );
}

function FollowUp({ lead, member, name, onDone }: { lead: SessionId; member: number; name: string; onDone(): void }) {
  const t = useStrings(strings);
  const [prompt, setPrompt] = useState("");
  const sending = useMutation({
    mutationFn: () => commands.teamAct(lead, { type: "follow_up", member, prompt }),
    onSuccess: onDone,
  });
  const ready = /\S/.test(prompt) && !sending.isPending;
  const send = () => ready && sending.mutate();
  return (
    <>
      <div className="flex items-center gap-2">
        <Field
          autoFocus
          aria-label={t.followUpWith(name)}
          placeholder={t.followUpWith(name)}
          className="flex-1 text-caption"
          value={prompt}
          onChange={setPrompt}
          onEnter={send}
        />
        <Button disabled={!ready} onClick={send}>
          {t.send}
        </Button>
      </div>
      {sending.error && <ErrorNote error={sending.error} />}
    </>
  );
}
