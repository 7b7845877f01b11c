import clsx from "clsx";
import { useStrings } from "@/i18n";
import { strings } from "./strings";

export function UnreadDot({ className }: { className?: string }) {
  const t = useStrings(strings);
  return (
    <span role="img" aria-label={t.unread} className={clsx("size-1.75 shrink-0 rounded-full bg-link", className)} />
  );
}
