import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight, ChevronsUpDown } from "lucide-react";
import { type ComponentProps, type ReactNode, useRef, useState } from "react";
import { Field } from "@/components/Field";
import { type Choice, Menu, MenuChoices } from "@/components/Menu";
import { ErrorNote } from "@/components/Status";
import { toastError } from "@/components/Toasts";

/** The box of every control on the right of a row. */
const CONTROL = "flex h-9 w-48 shrink-0 items-center rounded-lg border bg-card";

interface SelectButtonProps extends ComponentProps<"button"> {
  label: string;
  value: string;
  icon?: ReactNode;
  /** It leads to another page, and opens no menu. */
  leads?: boolean;
}

export function SelectButton({ label, value, icon, leads, ...props }: SelectButtonProps) {
  const Sign = leads ? ChevronRight : ChevronsUpDown;
  return (
    <button
      type="button"
      aria-label={`${label}: ${value}`}
      title={value}
      {...props}
      className={clsx(CONTROL, "gap-2 pr-2 pl-3 text-caption hover:border-line-strong")}
    >
      {icon}
      <span className="min-w-0 flex-1 truncate text-left">{value}</span>
      <Sign className="size-3.5 text-faint" />
    </button>
  );
}

interface SelectProps<T> {
  label: string;
  choices: Choice<T>[];
  value: T;
  /** The name of a value that is not among the choices. */
  shown?: string;
  onChange(value: T): void;
}

export function Select<T>({ shown, ...props }: SelectProps<T>) {
  const chosen = props.choices.find(({ value }) => value === props.value);
  return (
    <Menu
      align="end"
      trigger={
        <SelectButton label={props.label} value={chosen?.label ?? shown ?? String(props.value)} icon={chosen?.icon} />
      }
    >
      <MenuChoices {...props} />
    </Menu>
  );
}

interface SwitchProps {
  label: string;
  on: boolean;
  disabled?: boolean;
  onChange(on: boolean): void;
}

export function Switch({ label, on, disabled, onChange }: SwitchProps) {
  return (
    <button
      type="button"
      role="switch"
      aria-label={label}
      aria-checked={on}
      disabled={disabled}
      className={clsx(
        "h-5 w-9 shrink-0 rounded-full p-0.5 outline-offset-2 transition-colors disabled:opacity-40",
        on ? "bg-primary" : "bg-faint/70",
      )}
      onClick={() => onChange(!on)}
    >
      <span className={clsx("block size-4 rounded-full bg-on-primary transition-transform", on && "translate-x-4")} />
    </button>
  );
}

interface TextSettingProps {
  label: string;
  value: string | null;
  placeholder: string;
  /** It fills its line. */
  wide?: boolean;
  save(value: string | null): Promise<void>;
}

/** Saves on Enter and on leaving. What is refused stays in the field, with the reason beneath it. */
export function TextSetting({ label, value, placeholder, wide, save }: TextSettingProps) {
  const [typed, setTyped] = useState<string | null>(null);
  const field = useRef<HTMLInputElement>(null);
  const { mutate, error, reset } = useMutation({
    mutationFn: (text: string) => save(text.trim() || null),
    onSuccess: (_, text) => setTyped((now) => (now === text ? null : now)),
    // The field has gone if the user left the section.
    onError: (error) => field.current ?? toastError(error),
  });
  const commit = () => typed !== null && mutate(typed);

  return (
    <>
      <Field
        ref={field}
        aria-label={label}
        aria-invalid={error !== null}
        placeholder={placeholder}
        className={clsx("shrink-0 text-ellipsis font-mono text-small aria-invalid:border-danger", !wide && "w-72")}
        value={typed ?? value ?? ""}
        onChange={(text) => {
          setTyped(text);
          reset();
        }}
        onEnter={commit}
        onBlur={() => error ?? commit()}
      />
      {error && <ErrorNote error={error} className="w-full" />}
    </>
  );
}
