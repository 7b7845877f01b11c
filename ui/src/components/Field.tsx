import clsx from "clsx";
import type { ComponentProps } from "react";
import { isSubmit } from "@/lib/keys";

/** Keeps the system from curling quotes or correcting words in text that may be a path or a command. */
export const VERBATIM = { autoCapitalize: "off", autoComplete: "off", autoCorrect: "off", spellCheck: false } as const;

interface FieldProps extends Omit<ComponentProps<"input">, "onChange"> {
  /** With no box, for a field that is part of a row. */
  bare?: boolean;
  onChange(value: string): void;
  onEnter?(): void;
}

export function Field({ bare, className, onChange, onEnter, ...props }: FieldProps) {
  return (
    <input
      {...VERBATIM}
      className={clsx("min-w-0", bare ? "outline-none" : "h-9 rounded-lg border bg-card px-3", className)}
      onChange={(event) => onChange(event.target.value)}
      onKeyDown={(event) => isSubmit(event) && onEnter?.()}
      {...props}
    />
  );
}
