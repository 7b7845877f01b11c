import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { Button } from "@/components/Button";
import { ErrorNote, Spinner } from "@/components/Status";
import { useStrings } from "@/i18n";
import { commands, type Session } from "@/kernel";
import { planStanding, STANDING_LOOKS, VerdictIcon } from "./parts";
import { useGate } from "./queries";
import { Outcome, ReviewerLink } from "./ReviewRecord";
import { reviewStrings } from "./reviewStrings";

/** Where the plan gate stands, with the two things that only the user can do about it. */
export default function PlanGate({ session, className }: { session: Session; className?: string }) {
  const t = useStrings(reviewStrings);
  const state = useGate(session).data;
  const asking = useMutation({ mutationFn: () => commands.gateReview(session.id, { type: "review_plan" }) });
  const overriding = useMutation({
    mutationFn: () => commands.gateReview(session.id, { type: "override_plan" }),
    onSuccess: asking.reset,
  });
  if (!state?.gate.plan || session.parent) return null;
  const standing = asking.isPending ? "reviewing" : planStanding(state);
  const review = state.plan_review?.result.review;
  const error = overriding.error ?? asking.error;

  return (
    <div data-testid="plan-gate" className={clsx("shrink-0 text-caption", className)}>
      <div className="mb-1 flex min-h-7 flex-wrap items-center gap-2">
        {standing === "reviewing" ? <Spinner /> : <VerdictIcon verdict={STANDING_LOOKS[standing]} />}
        <span className="font-medium">{t.titles.plan}</span>
        <span role="status" className="text-soft">
          {t.standings[standing]}
        </span>
        {review?.reviewer && <ReviewerLink reviewer={review.reviewer} />}
        <span className="ml-auto flex gap-2">
          {standing === "shut" && <Button onClick={() => asking.mutate()}>{t.reviewPlan}</Button>}
          {standing !== "open" && <Button onClick={() => overriding.mutate()}>{t.override}</Button>}
        </span>
      </div>
      {review ? <Outcome outcome={review.outcome} /> : <p className="mb-1 text-faint">{t.noPlan}</p>}
      {error && <ErrorNote error={error} className="mb-1" />}
    </div>
  );
}
