import clsx from "clsx";
import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { arrowStep, isSubmit } from "@/lib/keys";

/** A list that is steered from a text field, which keeps the focus. The cursor goes back up when `query` changes. */
export function useOptionList<T>(options: T[], query: string, pick: (option: T) => void) {
  const id = useId();
  const [cursor, setCursor] = useState({ query, index: 0 });
  const index = cursor.query === query ? Math.min(cursor.index, options.length - 1) : 0;
  const active = options[index];
  const moveTo = (index: number) => setCursor({ query, index });

  return {
    id,
    options,
    index,
    active,
    moveTo,
    pick,
    fieldProps: active === undefined ? {} : { "aria-controls": id, "aria-activedescendant": `${id}-${index}` },
    /** Returns whether the key was the list's. */
    handleKey(event: KeyboardEvent): boolean {
      const step = arrowStep(event);
      if (active === undefined || !(step || isSubmit(event))) return false;
      event.preventDefault();
      if (!step) pick(active);
      else {
        const next = (index + step + options.length) % options.length;
        moveTo(next);
        document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
      }
      return true;
    },
  };
}

interface OptionListProps<T> {
  list: ReturnType<typeof useOptionList<T>>;
  label: string;
  /** Fills the room that it is given. */
  tall?: boolean;
  children(option: T): ReactNode;
}

export function OptionList<T>({ list, label, tall, children }: OptionListProps<T>) {
  if (list.options.length === 0) return null;
  return (
    <div
      id={list.id}
      role="listbox"
      aria-label={label}
      className={clsx("min-h-0 scroll-py-1 overflow-y-auto p-1", !tall && "max-h-64")}
    >
      {list.options.map((option, index) => (
        <button
          key={index}
          id={`${list.id}-${index}`}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={index === list.index}
          data-highlighted={index === list.index ? "" : undefined}
          className="menu-row"
          onMouseDown={(event) => event.preventDefault()}
          onMouseMove={() => index !== list.index && list.moveTo(index)}
          onClick={() => list.pick(option)}
        >
          {children(option)}
        </button>
      ))}
    </div>
  );
}
