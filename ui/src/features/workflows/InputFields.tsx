import { type ReactNode, useId } from "react";
import { Field } from "@/components/Field";
import { Labelled, TextArea } from "@/components/Form";
import { Menu, MenuChoices } from "@/components/Menu";
import { useHarnessChoices } from "@/features/composer/Pickers";
import { SelectButton } from "@/features/settings/sections/controls";
import { useStrings } from "@/i18n";
import type { WorkflowInput } from "@/kernel";
import { strings } from "./strings";

type Values = Record<string, string>;

/** An input may well be named `constructor`. */
export const valueIn = (values: Values, input: WorkflowInput) =>
  (Object.hasOwn(values, input.name) ? values[input.name] : input.default) ?? "";

export const areComplete = (values: Values, inputs: WorkflowInput[]) =>
  inputs.every((input) => input.default !== null || valueIn(values, input).trim() !== "");

interface InputFieldsProps {
  inputs: WorkflowInput[];
  /** Only those that the user has given. The others show their defaults. */
  values: Values;
  onChange(values: Values): void;
}

export const InputFields = ({ inputs, values, onChange }: InputFieldsProps) =>
  inputs.map((input) => (
    <Input
      key={input.name}
      input={input}
      value={valueIn(values, input)}
      onChange={(value) => onChange({ ...values, [input.name]: value })}
    />
  ));

export const ChoiceRow = ({ label, help, children }: { label: string; help?: string; children: ReactNode }) => (
  <div className="flex items-center gap-4">
    <div className="min-w-0 flex-1 wrap-anywhere">
      <p className="text-caption">{label}</p>
      {help && <p className="text-small text-soft">{help}</p>}
    </div>
    {children}
  </div>
);

function Input({ input, value, onChange }: { input: WorkflowInput; value: string; onChange(value: string): void }) {
  const t = useStrings(strings);
  const field = useId();
  const harnesses = useHarnessChoices();
  const { name, kind, description } = input;
  if (kind === "harness") {
    const chosen = harnesses.find((harness) => harness.value === value);
    return (
      <ChoiceRow label={name} help={description}>
        <Menu
          align="end"
          trigger={<SelectButton label={name} value={chosen?.label ?? (value || t.choose)} icon={chosen?.icon} />}
        >
          <MenuChoices label={name} choices={harnesses} value={value} onChange={onChange} />
        </Menu>
      </ChoiceRow>
    );
  }
  const shared = { id: field, value, required: input.default === null, "aria-describedby": `${field}-help` };
  return (
    <Labelled label={name} field={field}>
      <p id={`${field}-help`} className="-mt-1.5 text-small text-soft wrap-anywhere empty:hidden">
        {description}
      </p>
      {kind === "arguments" ? (
        <Field {...shared} className="font-mono text-small" onChange={onChange} />
      ) : (
        <TextArea {...shared} rows={input.default && !input.default.includes("\n") ? 1 : 3} onChange={onChange} />
      )}
    </Labelled>
  );
}
