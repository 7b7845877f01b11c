import { Markdown } from "@/components/markdown/Markdown";
import { CallDetails } from "@/features/timeline/Call";
import { Inset } from "@/features/timeline/Inset";
import { useStrings } from "@/i18n";
import { useKernelWords } from "@/i18n/kernel";
import type { Answer, RequestKind } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { type Choice, Choices, type Words } from "./Choices";
import { strings } from "./strings";
import { useUnsent } from "./unsent";

type OnAnswer = (answer: Answer) => void;

const SUBJECT = "mx-3 overflow-y-auto rounded-lg short:max-h-24";

function useReason(label: string, onAnswer: OnAnswer): { words: Words; refuse(): void } {
  const [value, onChange] = useUnsent("");
  const refuse = () => onAnswer({ type: "refuse", reason: value.trim() || null });
  return { words: { label, value, onChange, onSubmit: refuse }, refuse };
}

interface ApprovalProps {
  approval: Extract<RequestKind, { type: "approval" }>;
  onAnswer: OnAnswer;
}

/** For these the kernel asks, whatever the harness. */
const OWN_TOOLS = ["browser", "check"];

export function Approval({
  approval: { call, reason, scope, rules },
  builtIn,
  onAnswer,
}: ApprovalProps & { builtIn: boolean }) {
  const t = useStrings(strings);
  const kernelWords = useKernelWords();
  const { words, refuse } = useReason(t.reason, onAnswer);
  const choices: Choice[] = [{ label: t.allow, onChoose: () => onAnswer({ type: "allow" }) }];
  if (scope !== null) {
    // A scope that only repeats the call needs no second showing.
    const description = call.target && scope.includes(call.target) ? null : revealHidden(scope);
    choices.push({ label: t.allowSession, description, onChoose: () => onAnswer({ type: "allow_session" }) });
  }
  if (rules?.length) {
    const onChoose = () => onAnswer({ type: "allow_always", rules });
    choices.push({ label: t.allowAlways, code: rules.map(revealHidden), onChoose });
  }
  choices.push({ label: t.refuse, onChoose: refuse });
  // Another harness's reason may be its model's words.
  const isOwn = builtIn || OWN_TOOLS.includes(call.name);

  return (
    <>
      {reason && (
        <p className="select-text px-3.5 text-caption text-soft wrap-anywhere">
          {isOwn ? kernelWords(reason) : reason}
        </p>
      )}
      {/* One file's name, its diff and the way to the rest of it fit without a second scrollbar. */}
      <div className={`${SUBJECT} max-h-72 [--diff-height:13rem]`}>
        <Inset>
          <CallDetails call={call} />
        </Inset>
      </div>
      <Choices choices={choices} words={words} />
    </>
  );
}

export function PlanApproval({ plan, onAnswer }: { plan: string; onAnswer: OnAnswer }) {
  const t = useStrings(strings);
  const { words, refuse } = useReason(t.planChanges, onAnswer);
  const choices = [
    { label: t.carryOut, onChoose: () => onAnswer({ type: "allow" }) },
    { label: t.keepPlanning, onChoose: refuse },
  ];
  return (
    <>
      {plan && <Markdown text={plan} className={`${SUBJECT} max-h-[40vh] border bg-inset p-3`} />}
      <Choices choices={choices} words={words} />
    </>
  );
}

/** A workflow's step that waits for the user. */
export function Pause({ approval: { call, reason }, onAnswer }: ApprovalProps) {
  const t = useStrings(strings);
  const { words, refuse } = useReason(t.pauseReason, onAnswer);
  const choices = [
    { label: t.goOn, onChoose: () => onAnswer({ type: "allow" }) },
    { label: t.refuse, onChoose: refuse },
  ];
  return (
    <>
      <Markdown
        text={[call.target, reason].filter(Boolean).join("\n\n")}
        className={`${SUBJECT} max-h-[30vh] border bg-inset p-3`}
      />
      <Choices choices={choices} words={words} />
    </>
  );
}
