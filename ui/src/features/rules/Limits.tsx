import { useStrings } from "@/i18n";
import type { ScanLimit } from "@/kernel";
import { strings } from "./strings";

/** Says where a scan stopped short. */
export function Limits({ limits }: { limits: ScanLimit[] }) {
  const t = useStrings(strings);
  return limits.map(({ kind, limit, place }) => (
    <p key={`${kind} ${limit} ${place}`} className="mt-2 text-caption text-soft wrap-anywhere">
      {t.limits[kind](limit)} {place && <span className="select-text font-mono text-small">{place}</span>}
    </p>
  ));
}
