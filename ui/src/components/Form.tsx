import clsx from "clsx";
import { type ComponentProps, type ReactNode, useId } from "react";
import { Field, VERBATIM } from "./Field";

export const Labelled = ({ label, field, children }: { label: string; field: string; children: ReactNode }) => (
  <div className="flex flex-col gap-1.5">
    <label htmlFor={field} className="text-caption">
      {label}
    </label>
    {children}
  </div>
);

/** A label on the left, and on the right a control, which must have a name of its own. */
export const FormRow = ({ label, children }: { label: string; children: ReactNode }) => (
  <div className="flex min-h-8 shrink-0 items-center justify-between gap-4 text-caption">
    <span className="shrink-0">{label}</span>
    {children}
  </div>
);

export function TextLine({ label, ...props }: { label: string } & ComponentProps<typeof Field>) {
  const id = useId();
  return (
    <Labelled label={label} field={id}>
      <Field id={id} className="text-caption" {...props} />
    </Labelled>
  );
}

interface TextAreaProps extends Omit<ComponentProps<"textarea">, "onChange"> {
  /** It holds commands, paths or a file's text. */
  code?: boolean;
  onChange?(value: string): void;
}

export const TextArea = ({ code, className, onChange, ...props }: TextAreaProps) => (
  <textarea
    {...VERBATIM}
    className={clsx(
      "w-full shrink-0 resize-y rounded-lg border bg-card px-3 py-2",
      code ? "font-mono text-small" : "text-caption",
      className,
    )}
    onChange={(event) => onChange?.(event.target.value)}
    {...props}
  />
);

export function TextBox({ label, help, ...props }: { label: string; help?: string } & TextAreaProps) {
  const id = useId();
  return (
    <Labelled label={label} field={id}>
      <TextArea id={id} aria-describedby={help && `${id}-help`} rows={3} {...props} />
      {help && (
        <p id={`${id}-help`} className="text-small text-soft">
          {help}
        </p>
      )}
    </Labelled>
  );
}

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
