import { useId } from "react";
import type { Choice } from "@/components/Menu";

interface SegmentsProps<T> {
  label: string;
  choices: Choice<T>[];
  value: T;
  onChange(value: T): void;
}

/** The label of a radio button that is not itself shown. */
export const RADIO_LABEL = "relative outline-focus has-focus-visible:outline-2";
export const HIDDEN_RADIO = "absolute inset-0 size-full appearance-none opacity-0";

/** A few choices side by side. */
export function Segments<T>({ label, choices, value, onChange }: SegmentsProps<T>) {
  const name = useId();
  return (
    <div role="radiogroup" aria-label={label} className="flex rounded-lg bg-hover p-0.5 text-caption">
      {choices.map((choice) => (
        <label
          key={choice.label}
          className={`${RADIO_LABEL} flex min-h-6.5 items-center whitespace-nowrap rounded-md border border-transparent px-2.5 text-soft hover:text-ink has-checked:border-line has-checked:bg-card has-checked:text-ink`}
        >
          <input
            type="radio"
            name={name}
            className={HIDDEN_RADIO}
            checked={choice.value === value}
            onChange={() => onChange(choice.value)}
          />
          {choice.label}
        </label>
      ))}
    </div>
  );
}
