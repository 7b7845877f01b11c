import clsx from "clsx";
import { Circle, CircleCheck, CircleDot, CircleSlash } from "lucide-react";
import { type ReactNode, useId } from "react";
import { useStrings } from "@/i18n";
import type { LongTask } from "@/kernel";
import { stateOf } from "./queries";
import { strings } from "./strings";

const ICONS = { pending: Circle, working: CircleDot, done: CircleCheck, cancelled: CircleSlash };

export function StateIcon({ long }: { long: LongTask }) {
  const t = useStrings(strings);
  const state = stateOf(long);
  const Icon = ICONS[state];
  return (
    <span role="img" aria-label={t.states[state]} className="flex h-lh shrink-0 items-center">
      <Icon className={clsx("size-3.5", state === "done" ? "text-success" : "text-faint")} />
    </span>
  );
}

export function Section({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }) {
  const id = useId();
  return (
    <section aria-labelledby={id} className="flex flex-col gap-1.5">
      <div className="flex min-h-6 items-center justify-between gap-2">
        <h3 id={id} className="font-medium text-caption text-soft">
          {title}
        </h3>
        {aside}
      </div>
      {children}
    </section>
  );
}
