import clsx from "clsx";
import { ChevronRight, Plus, X } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { askFirst } from "@/components/confirm";
import { ErrorNote, Spinner } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { VerdictIcon } from "@/features/gates/parts";
import { Outcome, ReviewerLink } from "@/features/gates/ReviewRecord";
import { useHarnessName } from "@/features/harnesses/queries";
import type { Owner } from "@/features/panel/owner";
import { Inset, Output } from "@/features/timeline/Inset";
import { useStrings } from "@/i18n";
import type { Check, CheckResult, Criterion, TaskAction, TaskDetail } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { addCriteria } from "./dialogs";
import { Section } from "./parts";
import { act, isOpen, refreshLedger } from "./queries";
import { strings } from "./strings";
import { useRun, verify } from "./verifying";

const keyOf = (check: Check) => JSON.stringify(check);

export function Criteria({ owner, detail }: { owner: Owner; detail: TaskDetail }) {
  const t = useStrings(strings);
  const { long, criteria, waits_for, verifying, problem } = detail;
  const { id } = long.task;
  const run = useRun(owner.cwd, id);
  const onAct = isOpen(long) ? (action: TaskAction) => act(owner.cwd, id, action).catch(toastError) : undefined;
  const isMet = criteria.every(({ verdict }) => verdict === "passed");
  const add = <IconButton small icon={Plus} label={t.addCriteria} onClick={() => addCriteria(owner, id)} />;

  return (
    <Section title={t.criteria} aside={onAct && add}>
      {problem && <ErrorNote error={problem} />}
      {criteria.length === 0 && <p className="text-caption text-faint">{t.noCriteria}</p>}
      <ul
        className="divide-y rounded-xl border bg-card empty:hidden"
        // The user may have edited a file in the terminal, or in an editor beside the window.
        onPointerEnter={() => onAct && isMet && refreshLedger(owner.cwd)}
      >
        {criteria.map((criterion) => (
          <Row
            key={keyOf(criterion.check)}
            criterion={criterion}
            live={run?.results.find(
              ({ check, status }) => status !== "waiting" && keyOf(check) === keyOf(criterion.check),
            )}
            onAct={onAct}
          />
        ))}
      </ul>
      {onAct && criteria.length > 0 && (
        <div className="mt-0.5 flex items-center justify-end gap-2">
          <p role="status" className="mr-auto flex items-center gap-2 text-caption text-soft">
            {(run || verifying) && <Spinner />}
            {run || verifying ? t.verifying : criteria.some(({ verdict }) => verdict === "stale") && t.stale}
          </p>
          {criteria.some(({ check }) => check.type !== "attest") && (
            <Button disabled={verifying && !run} onClick={() => (run ? run.stop() : verify(owner, id))}>
              {run ? t.stop : t.verify}
            </Button>
          )}
          <Button
            variant="primary"
            disabled={!isMet || waits_for.length > 0 || run !== undefined}
            onClick={() => onAct({ type: "complete" })}
          >
            {t.complete}
          </Button>
        </div>
      )}
    </Section>
  );
}

interface RowProps {
  criterion: Criterion;
  /** Its part in the run that is under way. */
  live: CheckResult | undefined;
  /** Absent once the task has ended. */
  onAct: ((action: TaskAction) => unknown) | undefined;
}

function verdictOf({ criterion: { verdict }, live }: Omit<RowProps, "onAct">) {
  if (live) return live.status === "running" || live.status === "passed" ? live.status : "failed";
  return verdict === "passed" || verdict === "failed" || verdict === "stale" ? verdict : "unverified";
}

function useName(check: Check) {
  const t = useStrings(strings);
  const reviewer = check.type === "review" ? check.review.harness : null;
  const harness = useHarnessName(reviewer ?? "");
  if (check.type === "command") return revealHidden(check.command);
  if (check.type === "attest") return revealHidden(check.statement);
  return reviewer ? t.reviewBy(harness) : t.review;
}

function Row({ criterion, live, onAct }: RowProps) {
  const t = useStrings(strings);
  const { check, evidence } = criterion;
  const name = useName(check);
  const verdict = verdictOf({ criterion, live });
  const result = live ?? evidence?.result;
  const [toggled, setToggled] = useState<boolean | null>(null);
  const hasDetails = Boolean(result?.output || result?.review);
  const open = hasDetails && (toggled ?? (verdict === "failed" || verdict === "running"));
  async function remove() {
    if (await askFirst(t.removeQuestion, name, t.removeIt)) onAct?.({ type: "criteria", add: [], remove: [check] });
  }
  const label = clsx("min-w-0 wrap-anywhere", check.type === "command" && "whitespace-pre-wrap font-mono text-small");

  return (
    <li data-testid="criterion" data-verdict={verdict} className="flex flex-col gap-1 py-1.5 pr-1.5 pl-3 text-caption">
      <div className="flex min-h-7 items-center gap-2">
        {verdict === "running" ? <Spinner /> : <VerdictIcon verdict={verdict} />}
        {hasDetails ? (
          <button
            type="button"
            aria-expanded={open}
            className="flex min-h-6 min-w-0 items-center gap-1 rounded-md text-left"
            onClick={() => setToggled(!open)}
          >
            <span className={label}>{name}</span>
            <ChevronRight className={clsx("size-3.5 text-faint", open && "rotate-90")} />
          </button>
        ) : (
          <span className={label}>{name}</span>
        )}
        <span className={clsx("ml-auto shrink-0 px-1 text-small", verdict === "failed" ? "text-danger" : "text-soft")}>
          {check.type === "attest" && verdict === "unverified" ? t.yours : t.verdicts[verdict]}
        </span>
        {onAct && check.type === "attest" && (
          <Button
            className="shrink-0"
            onClick={() => onAct({ type: "attest", statement: check.statement, holds: verdict !== "passed" })}
          >
            {verdict === "passed" ? t.withdraw : t.attest}
          </Button>
        )}
        {onAct && <IconButton small icon={X} label={t.removeCriterion(name)} onClick={remove} />}
      </div>
      {!live && evidence && evidence.changed.length > 0 && (
        <p className="pl-5.5 text-small text-soft wrap-anywhere">{t.written(evidence.changed.join(", "))}</p>
      )}
      {open && result && (
        <div className="flex flex-col gap-1 pr-1.5">
          {result.review?.reviewer && (
            <p className="flex pl-5.5">
              <ReviewerLink reviewer={result.review.reviewer} />
            </p>
          )}
          {result.review ? (
            <Outcome outcome={result.review.outcome} />
          ) : (
            <Inset className="mb-1">
              <Output text={result.output} />
            </Inset>
          )}
        </div>
      )}
    </li>
  );
}
