import { useStrings } from "@/i18n";
import type { UsageBy, UsageTotal } from "@/kernel";
import { Amount, Swatch } from "./Amount";
import { COST, creditsOf, type Ranked, TOKENS, TURNS } from "./figures";
import type { Names } from "./names";
import { strings } from "./strings";

interface BreakdownProps {
  by: UsageBy;
  ranked: Ranked[];
  total: UsageTotal;
  names: Names;
}

const NUMBER = "whitespace-nowrap py-2.5 pr-4 pl-5 text-right";

/** Every group with all its figures, and a bar for the one that is charted. */
export function Breakdown({ by, ranked, total, names }: BreakdownProps) {
  const t = useStrings(strings);
  const most = ranked[0]?.value || 1;
  const hasCredits = total.credits.length > 0;
  const partial = [TOKENS, COST, ...total.credits.map(({ harness }) => creditsOf(harness))]
    .map((figure) => figure.of(total))
    .some(({ value, unreported }) => value !== null && unreported > 0);

  return (
    <div>
      <div className="overflow-x-auto rounded-xl border bg-inset">
        <table aria-label={t.by[by]} className="w-full text-caption tabular-nums">
          <thead className="text-faint text-small">
            <tr>
              <th scope="col" className="w-full px-4 text-left font-normal">
                {t.by[by]}
              </th>
              {[t.turns, t.tokens, t.cost, ...(hasCredits ? [t.credits] : [])].map((label) => (
                <th key={label} scope="col" className={`${NUMBER} font-normal`}>
                  {label}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {ranked.map(({ group, value, colour }) => {
              const { name, detail } = names.group(group);
              return (
                <tr key={JSON.stringify([group.harness, group.name])} className="border-t">
                  <th scope="row" className="min-w-36 max-w-0 pl-4 text-left font-normal">
                    <div className="@container flex items-center gap-2">
                      <Swatch colour={colour} />
                      <span title={detail ?? name} className="min-w-0 flex-1 truncate text-faint">
                        <span className="mr-1 select-text text-ink">{name}</span> {detail}
                      </span>
                      {colour && (
                        <span className="@max-xs:hidden h-1 w-[30%] shrink-0 rounded-full bg-hover">
                          <span
                            className="block h-full rounded-full"
                            style={{ width: `${((value ?? 0) / most) * 100}%`, background: colour }}
                          />
                        </span>
                      )}
                    </div>
                  </th>
                  {[TURNS, TOKENS, COST].map((figure) => (
                    <td key={figure.id} className={NUMBER}>
                      <Amount figure={figure} total={group.total} />
                    </td>
                  ))}
                  {hasCredits && (
                    <td className={NUMBER}>
                      {group.total.credits.map(({ harness }) => (
                        <p key={harness}>
                          {group.harness === null && <span className="text-faint">{names.harness(harness)} </span>}
                          <Amount figure={creditsOf(harness)} total={group.total} />
                        </p>
                      ))}
                      {group.total.credits.length === 0 && (
                        <span role="img" aria-label={t.notReported} title={t.notReported} className="text-faint">
                          –
                        </span>
                      )}
                    </td>
                  )}
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      <p className="mt-2 px-1 text-faint text-small">{partial ? t.partialNote : t.costNote}</p>
    </div>
  );
}
