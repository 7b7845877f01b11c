import type { ReactNode } from "react";
import { useHarness } from "@/features/harnesses/queries";
import { useStrings } from "@/i18n";
import type { MemoryDraft, MemorySource } from "@/kernel";
import { openSource } from "./changes";
import { strings } from "./strings";

export const DETAILS = ["why", "when", "handoff"] as const;

export const ITEM = "flex items-start gap-4 px-4 py-3";

/** Plain text, since it may be a web page's. Only what is between backticks is set apart. */
export function Words({ content }: { content: MemoryDraft }) {
  const t = useStrings(strings);
  return (
    <div className="select-text wrap-anywhere">
      <p className="whitespace-pre-wrap">
        {content.text.split(/`([^`\n]+)`/).map((piece, place) =>
          place % 2 === 0 ? (
            piece
          ) : (
            <code key={place} className="rounded-sm bg-selected px-1 font-mono text-small">
              {piece}
            </code>
          ),
        )}
      </p>
      {DETAILS.filter((name) => content[name]).map((name) => (
        <p key={name} className="text-caption text-soft">
          {t.detail(t.details[name])}
          {content[name]}
        </p>
      ))}
    </div>
  );
}

interface FactsProps {
  source: MemorySource;
  date: string | null;
  /** Badges, which come first. */
  children?: ReactNode;
}

export function Facts({ source: { origin, harness, session }, date, children }: FactsProps) {
  const t = useStrings(strings);
  const name = useHarness(harness ?? undefined)?.name ?? harness;
  const from = [t.origins[origin], name].filter(Boolean).join(" · ");
  return (
    <p className="mt-1.5 flex flex-wrap items-center gap-x-2 gap-y-1 text-small text-soft">
      {children}
      {session ? (
        <button
          type="button"
          title={t.openSession}
          className="underline decoration-line-strong underline-offset-2 hover:text-ink"
          onClick={() => openSource(session)}
        >
          {from}
        </button>
      ) : (
        <span>{from}</span>
      )}
      {date && <time>{date}</time>}
    </p>
  );
}

export function Fullness({ share, text }: { share: number; text: string }) {
  return (
    <p className="flex flex-1 items-center gap-3 text-small text-soft tabular-nums">
      <span aria-hidden className="h-1 w-24 shrink-0 overflow-hidden rounded-full bg-selected">
        <span
          className={share >= 0.9 ? "block h-full bg-warning" : "block h-full bg-primary"}
          style={{ width: `${Math.min(100, 100 * share)}%` }}
        />
      </span>
      {text}
    </p>
  );
}
