import clsx from "clsx";
import { CircleAlert, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { toReinsError } from "@/kernel";
import { Button } from "./Button";
import { strings } from "./strings";

export function Spinner({ label }: { label?: string }) {
  // The wrapper turns, not the SVG: WebKit paints an SVG again for every frame.
  return (
    <span role="img" aria-label={label} aria-hidden={!label} className="block size-3.5 shrink-0 animate-spin">
      <LoaderCircle className="size-3.5" />
    </span>
  );
}

export function Loading({ label, className }: { label?: string; className?: string }) {
  const t = useStrings(strings);
  return (
    <div role="status" className={clsx("appear-late flex items-center gap-2 text-caption text-faint", className)}>
      <Spinner />
      {label ?? t.loading}
    </div>
  );
}

interface ErrorNoteProps {
  error: unknown;
  onRetry?(): void;
  className?: string;
}

/** An error's kind, with its cause and next step beneath it, in the user's language as far as the catalog goes. */
export function ErrorNote({ error, onRetry, className }: ErrorNoteProps) {
  const t = useStrings(strings);
  const { code, message, hint } = toReinsError(error);
  return (
    <div role="alert" className={clsx("flex min-w-0 gap-2 text-caption", className)}>
      <CircleAlert className="h-lh text-danger" />
      <div className="min-w-0">
        <p>{t.errors[code]}</p>
        <div className="max-h-32 select-text overflow-y-auto text-small text-soft wrap-anywhere">
          <KernelText as="p" text={message} className="whitespace-pre-wrap" />
          {hint && <KernelText as="p" text={hint} />}
        </div>
        {onRetry && (
          <Button className="mt-2" onClick={() => onRetry()}>
            {t.retry}
          </Button>
        )}
      </div>
    </div>
  );
}

const TONES = {
  plain: "bg-selected text-soft",
  waiting: "bg-waiting-ground text-waiting",
  warning: "bg-warning/10 text-warning",
};

export function Badge({ tone = "plain", children }: { tone?: keyof typeof TONES; children: ReactNode }) {
  return (
    <span className={clsx("shrink-0 rounded-sm px-1.5 py-px font-medium text-badge", TONES[tone])}>{children}</span>
  );
}

/** A part of the page did not load. A browser never tries a failed module again, so only a reload helps. */
export const LoadError = ({ error }: { error: unknown }) => (
  <ErrorNote error={error} onRetry={() => location.reload()} className="m-auto p-4" />
);
