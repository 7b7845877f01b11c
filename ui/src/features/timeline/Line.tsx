import clsx from "clsx";
import { ChevronRight, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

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

const LINE = "flex min-h-7 max-w-full items-center gap-2 text-left text-caption text-faint";

/** The one grey line of a tool call, a thought or a notice. */
export function Line({ icon: Icon, fold, children }: LineProps) {
  const content = (
    <>
      <Icon className="size-3.5" />
      {children}
    </>
  );
  if (!fold) return <div className={LINE}>{content}</div>;
  return (
    <button
      type="button"
      aria-expanded={fold.open}
      className={clsx(LINE, "group rounded-md outline-offset-0 hover:text-ink")}
      onClick={fold.onToggle}
    >
      {content}
      <ChevronRight
        className={clsx(
          "-ml-1 size-3.5 transition-transform",
          fold.open ? "rotate-90" : "opacity-0 group-hover:opacity-100 group-focus-visible:opacity-100",
        )}
      />
    </button>
  );
}
