import { useStrings } from "@/i18n";
import type { Session } from "@/kernel";
import { planStanding, STANDING_LOOKS, VerdictIcon } from "./parts";
import { useGate } from "./queries";
import { reviewStrings } from "./reviewStrings";
import { strings } from "./strings";

/** For a session whose gate has been set or run. */
export default function GateBadge({ session }: { session: Session }) {
  const t = useStrings(strings);
  const state = useGate(session).data;
  const words = useStrings(reviewStrings);
  if (!state) return null;
  // Until work may start, the checks have nothing to say.
  const plan = state.gate.plan && !session.parent ? planStanding(state) : "open";
  if (plan === "open" && state.gate.mode === "off" && state.verdict !== "running") return null;
  const verdict = plan !== "open" ? STANDING_LOOKS[plan] : state.problem ? "failed" : state.verdict;
  const held = plan !== "open" && words.of(words.titles.plan, words.standings[plan]);
  return (
    <span
      role="img"
      aria-label={held || t.badge(t.verdicts[verdict])}
      data-testid="gate-badge"
      className="flex shrink-0 items-center gap-1 rounded-sm bg-selected py-px pr-1.5 pl-1 font-medium text-badge text-soft"
    >
      <VerdictIcon verdict={verdict} />
      <span className="@max-2xl:hidden">{held || t.verdicts[verdict]}</span>
    </span>
  );
}
