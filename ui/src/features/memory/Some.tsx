import { type ReactNode, useState } from "react";
import { Button } from "@/components/Button";
import { useStrings } from "@/i18n";
import { strings } from "./strings";

/** The first rows of a card, and a button for the next. */
export function Some<T>({ items, step, children }: { items: T[]; step: number; children(item: T): ReactNode }) {
  const t = useStrings(strings);
  const [count, setCount] = useState(step);
  return (
    <>
      {items.slice(0, count).map((item) => children(item))}
      {items.length > count && (
        <div className="p-2">
          <Button variant="ghost" onClick={() => setCount(count + 3 * step)}>
            {t.showMore(items.length - count)}
          </Button>
        </div>
      )}
    </>
  );
}
