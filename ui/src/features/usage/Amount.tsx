import { useStrings } from "@/i18n";
import type { UsageTotal } from "@/kernel";
import type { Figure } from "./figures";
import { strings } from "./strings";

/** A figure that says so when it is unknown or partial. */
export function Amount({ figure, total }: { figure: Figure; total: UsageTotal }) {
  const t = useStrings(strings);
  const { value, unreported } = figure.of(total);
  if (value === null) return <span className="font-normal text-faint">{t.unknown}</span>;
  if (unreported === 0) return figure.format(value);
  return (
    <span title={t.unreported(unreported)}>
      <span aria-hidden className="font-normal text-faint before:content-['≥_']" />
      <span className="sr-only">{t.atLeast} </span>
      {figure.format(value)}
    </span>
  );
}

export const Swatch = ({ colour }: { colour: string | null }) => (
  <span
    className="size-2 shrink-0 rounded-full"
    style={colour ? { background: colour } : { border: "1px solid var(--faint)" }}
  />
);
