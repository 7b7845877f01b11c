import { type ReactNode, useId } from "react";

export const Labelled = ({ label, field, children }: { label: string; field: string; children: ReactNode }) => (
  <div className="flex flex-col gap-1.5">
    <label htmlFor={field} className="text-caption">
      {label}
    </label>
    {children}
  </div>
);

interface OptionsProps<T extends string> {
  label: string;
  names: Partial<Record<T, string>>;
  /** One that cannot be chosen. */
  off?: T;
  value: T;
  onChange(value: T): void;
  children?: ReactNode;
}

export function Options<T extends string>({ label, names, off, value, onChange, children }: OptionsProps<T>) {
  const group = useId();
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 text-caption">{label}</legend>
      <div className="flex gap-0.5 rounded-lg bg-selected p-0.5 text-caption">
        {(Object.keys(names) as T[]).map((option) => (
          <label
            key={option}
            className="relative grid min-h-7 flex-1 place-items-center rounded-md px-2 text-center text-soft has-checked:bg-card has-checked:text-ink has-disabled:opacity-40 has-checked:ring has-checked:ring-line"
          >
            <input
              type="radio"
              name={group}
              className="absolute inset-0 appearance-none rounded-md"
              checked={option === value}
              disabled={option === off}
              onChange={() => onChange(option)}
            />
            {names[option]}
          </label>
        ))}
      </div>
      {children}
    </fieldset>
  );
}
