import clsx from "clsx";
import { useMemo, useState } from "react";
import { useStrings } from "@/i18n";
import { Button } from "../Button";
import { strings } from "../strings";
import { parseHunks } from "./hunks";
import { useHighlight } from "./useHighlight";

const LINES_AT_ONCE = 1000;

const STYLES = {
  added: { sign: "+", row: "bg-success/10", gutter: "text-success" },
  removed: { sign: "−", row: "bg-danger/10", gutter: "text-danger" },
  context: { sign: "", row: "", gutter: "text-faint" },
  gap: { sign: "⋯", row: "bg-surface", gutter: "text-faint" },
};

/** Unified hunks, coloured as the language of `path`. */
export function Diff({ diff, path, unabridged }: { diff: string; path: string; unabridged?: boolean }) {
  const t = useStrings(strings);
  const [limit, setLimit] = useState(LINES_AT_ONCE);
  const all = useMemo(() => parseHunks(diff), [diff]);
  const lines = unabridged ? all : all.slice(0, limit);
  const draw = useHighlight(lines.map((line) => line.text).join("\n"), path);
  const digits = String(lines.reduce((most, line) => Math.max(most, line.number ?? 0), 0) || "").length;

  return (
    <div data-testid="diff">
      <div className="cursor-auto select-text font-mono text-small leading-[1.65] [tab-size:4]">
        {lines.map(({ kind, text, number }, index) => (
          <div key={index} className={clsx("flex px-3", STYLES[kind].row)}>
            <span className={clsx("shrink-0 select-none whitespace-pre", STYLES[kind].gutter)}>
              {digits > 0 && `${String(number ?? "").padStart(digits)} `}
              {STYLES[kind].sign.padEnd(2)}
            </span>
            <span className="min-w-0 whitespace-pre-wrap break-all">{draw(text, index)}</span>
          </div>
        ))}
      </div>
      {all.length > lines.length && (
        <Button variant="ghost" className="m-1" onClick={() => setLimit(limit + LINES_AT_ONCE)}>
          {t.moreLines(all.length - limit)}
        </Button>
      )}
    </div>
  );
}
