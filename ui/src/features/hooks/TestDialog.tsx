import type { UseMutationResult } from "@tanstack/react-query";
import { CircleCheck, ShieldX, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { TextBox } from "@/components/Form";
import { ErrorNote, Spinner } from "@/components/Status";
import { useStrings } from "@/i18n";
import { useKernelWords } from "@/i18n/kernel";
import type { HookTrial, ReinsError } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { strings } from "./strings";

const ICONS = {
  passed: <CircleCheck className="text-success" />,
  refused: <ShieldX className="text-warning" />,
  failed: <TriangleAlert className="text-danger" />,
};
const WORDS = "select-text whitespace-pre-wrap text-small text-soft wrap-anywhere";

interface TestDialogProps {
  name: string;
  guard: boolean;
  /** Started by the click that opens this, so that no render runs the user's command. */
  trial: UseMutationResult<HookTrial, ReinsError, string | null>;
  onClose(): void;
}

export function TestDialog({ name, guard, trial: { data, error, isPending, mutate }, onClose }: TestDialogProps) {
  const t = useStrings(strings);
  const kernelWords = useKernelWords();
  const [typed, setTyped] = useState<string | null>(null);
  const input = typed ?? data?.input ?? "";
  const outcomes = guard ? { ...t.outcomes, failed: t.failureRefuses } : { ...t.outcomes, refused: t.cannotRefuse };

  function runAgain() {
    setTyped(input.trim() ? input : null);
    mutate(input);
  }

  return (
    <Dialog
      working
      title={t.testNamed(name)}
      description={t.testHelp}
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>{t.done}</Button>
          <Button variant="primary" disabled={isPending} onClick={runAgain}>
            {t.runAgain}
          </Button>
        </>
      }
    >
      <div role="status" className="flex flex-col gap-1">
        <p className="flex items-center gap-2">
          {isPending ? <Spinner /> : data && ICONS[data.outcome]}
          {isPending ? t.running : data && outcomes[data.outcome]}
        </p>
        {/* A refusal is in the hook's own words. */}
        {data?.reason && (
          <p className={WORDS}>{revealHidden(data.outcome === "failed" ? kernelWords(data.reason) : data.reason)}</p>
        )}
        {data?.context && (
          <>
            <p className="text-caption">{t.context}</p>
            <p className={WORDS}>{revealHidden(data.context)}</p>
          </>
        )}
      </div>
      {error && <ErrorNote error={error} />}
      <TextBox code label={t.input} rows={14} value={input} onChange={setTyped} />
    </Dialog>
  );
}
