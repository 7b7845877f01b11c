import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { useStrings } from "@/i18n";
import { strings } from "./strings";

/** The start of a long text, with a button for the rest. With `whole`, all of it. */
export function Clamped({ text, whole, children }: { text: string; whole?: boolean; children: ReactNode }) {
  const t = useStrings(strings);
  const [open, setOpen] = useState(false);
  const long = !whole && (text.length > 600 || text.split("\n", 8).length > 7);
  return (
    <div>
      <div className={clsx(long && !open && "mask-b-from-75% max-h-32 overflow-hidden")}>{children}</div>
      {long && (
        <button type="button" className="mt-1 min-h-6 rounded-sm text-link text-small" onClick={() => setOpen(!open)}>
          {open ? t.showLess : t.showAll}
        </button>
      )}
    </div>
  );
}
