import clsx from "clsx";
import { useShortcutLabel } from "./shortcuts";

/** The shortcut of an action, as a hint at the end of a row. */
export function Keys({ action, className }: { action: string; className?: string }) {
  const label = useShortcutLabel(action);
  // As generated content, it stays out of the row's text.
  return (
    label && (
      <span
        aria-hidden
        data-keys={label}
        className={clsx("ml-auto shrink-0 pl-3 text-faint text-small before:content-[attr(data-keys)]", className)}
      />
    )
  );
}
