import clsx from "clsx";
import { memo } from "react";
import { Tooltip } from "@/components/Tooltip";
import { useStrings } from "@/i18n";
import { formatTokens } from "@/i18n/format";
import type { ContextUse } from "@/kernel";
import { clamp } from "@/lib/values";
import { strings } from "./strings";

const toneOf = (percent: number) => (percent >= 90 ? "text-danger" : percent >= 75 ? "text-warning" : "text-soft");

export const ContextRing = memo(({ used, window }: ContextUse) => {
  const t = useStrings(strings);
  const percent = clamp(Math.round((100 * used) / window), 0, 100);
  const label = t.contextUsed(`${percent}%`, formatTokens(used), formatTokens(window));
  return (
    <Tooltip label={label}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the focus shows the figures */}
      <span role="img" aria-label={label} tabIndex={0} className="grid size-7 shrink-0 place-items-center rounded-lg">
        <svg aria-hidden viewBox="0 0 16 16" fill="none" strokeWidth="2" className="-rotate-90 size-4">
          <circle cx="8" cy="8" r="6.5" className="stroke-line-strong" />
          <circle
            cx="8"
            cy="8"
            r="6.5"
            pathLength={100}
            strokeDasharray={`${percent} 100`}
            strokeLinecap={percent > 0 ? "round" : "butt"}
            className={clsx("stroke-current", toneOf(percent))}
          />
        </svg>
      </span>
    </Tooltip>
  );
});
