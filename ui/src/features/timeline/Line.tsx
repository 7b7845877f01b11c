import clsx from "clsx";
import { ChevronRight, type LucideIcon } from "lucide-react";
import { type ReactNode, useId } from "react";

/** Whether a row's details are shown. */
export interface Fold {
  open: boolean;
  onToggle(): void;
}

interface LineProps {
  icon: LucideIcon;
  /** Absent when there are no details. */
  fold?: Fold;
  children: ReactNode;
}

/** The one grey line of a tool call, a thought or a notice. Its button lies under it, so that it can hold a link. */
export function Line({ icon: Icon, fold, children }: LineProps) {
  const id = useId();
  return (
    <div className={clsx("group relative w-fit max-w-full text-caption text-faint", fold && "hover:text-ink")}>
      {fold && (
        <button
          type="button"
          aria-expanded={fold.open}
          aria-labelledby={id}
          className="peer absolute inset-0 size-full rounded-md outline-offset-0"
          onClick={fold.onToggle}
        />
      )}
      <div id={id} className={clsx("flex min-h-7 items-center gap-2", fold && "pointer-events-none pr-4.5")}>
        <Icon className="size-3.5" />
        {children}
      </div>
      {fold && (
        <ChevronRight
          className={clsx(
            "pointer-events-none absolute inset-y-0 right-0 my-auto size-3.5",
            fold.open ? "rotate-90" : "invisible group-hover:visible peer-focus-visible:visible",
          )}
        />
      )}
    </div>
  );
}
