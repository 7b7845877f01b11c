import clsx from "clsx";
import { type ReactNode, useMemo } from "react";
import { CopyButton } from "@/components/Copy";
import { useStrings } from "@/i18n";
import { plainOutput } from "@/lib/text";
import { styledOutput } from "./ansi";
import { strings } from "./strings";

/** The block that holds a row's details, as ruled parts. */
export function Inset({ className, children }: { className?: string; children: ReactNode }) {
  return (
    <div className={clsx("divide-y overflow-hidden rounded-lg border bg-inset empty:hidden", className)}>
      {children}
    </div>
  );
}

interface OutputProps {
  text: string;
  /** Gives the whole output, when `text` is only part of it. */
  all?(): Promise<string>;
  fromStart?: boolean;
}

/** A program's output. The reversed column opens at the last line, and stays there as more arrive. */
export function Output({ text, all, fromStart }: OutputProps) {
  const t = useStrings(strings);
  const stretches = useMemo(() => styledOutput(text), [text]);
  return (
    <div className="group/output relative">
      <div
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className={clsx("flex max-h-72 overflow-y-auto -outline-offset-2", fromStart ? "flex-col" : "flex-col-reverse")}
      >
        <pre
          data-testid="output"
          className="cursor-auto select-text whitespace-pre-wrap py-2 pr-9 pl-3 text-small text-soft wrap-anywhere"
        >
          {stretches.map(({ text, style }, index) => (
            <span key={index} style={style}>
              {text}
            </span>
          ))}
        </pre>
      </div>
      <CopyButton
        text={() => (all ? all().then(plainOutput) : plainOutput(text))}
        label={t.copyOutput}
        className="absolute top-1 right-2.5 opacity-0 focus-visible:opacity-100 group-hover/output:opacity-100"
      />
    </div>
  );
}
