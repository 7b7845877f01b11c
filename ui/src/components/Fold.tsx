import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

interface FoldProps {
  title: string;
  /** With none, it starts folded and keeps its own state. */
  open?: boolean;
  onToggle?(open: boolean): void;
  children: ReactNode;
}

/** What waits until it is asked for. */
export function Fold({ title, open: given, onToggle, children }: FoldProps) {
  const [own, setOwn] = useState(false);
  const open = given ?? own;
  return (
    <>
      <button
        type="button"
        aria-expanded={open}
        className="flex items-center gap-1 self-start rounded-md pr-1 font-medium"
        onClick={() => (onToggle ?? setOwn)(!open)}
      >
        <ChevronRight className={open ? "size-3.5 rotate-90" : "size-3.5"} />
        {title}
      </button>
      {open && children}
    </>
  );
}
