import { Search } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Field } from "@/components/Field";
import { type Choice, ChoiceLabel } from "@/components/Menu";
import { OptionList, useOptionList } from "@/components/OptionList";
import { ErrorNote, Loading } from "@/components/Status";
import { usePopups } from "@/components/usePopups";
import { useHarnessOptions } from "@/features/harnesses/queries";
import { useStrings } from "@/i18n";
import type { SessionConfig } from "@/kernel";
import { modelsOf } from "./models";
import { PickerButton } from "./PickerButton";
import { strings } from "./strings";

interface ModelPickerProps {
  config: SessionConfig;
  cwd: string | null;
  onChange(config: SessionConfig): void;
  /** A button in place of the toolbar's, whose list opens downward. */
  trigger?(model: string): ReactElement;
}

export function ModelPicker({ config, cwd, onChange, trigger }: ModelPickerProps) {
  const t = useStrings(strings);
  const { Popover } = usePopups();
  const [open, setOpen] = useState(false);
  const options = useHarnessOptions(config.harness, cwd, false).data;
  const modelOf = (id: string | null) => options?.models.find((model) => model.id === (id ?? options.default_model));

  function pick(model: string | null) {
    setOpen(false);
    const keepsEffort = config.effort !== null && modelOf(model)?.efforts.includes(config.effort);
    onChange({ ...config, model, effort: keepsEffort ? config.effort : null });
  }

  const name = config.model
    ? (modelOf(config.model)?.name ?? config.model)
    : (modelsOf(options).defaultName ?? t.defaultModel);
  const button = trigger?.(name) ?? <PickerButton label={t.model} value={name} />;
  if (!Popover) return button;
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger render={button} />
      <Popover.Portal>
        <Popover.Positioner
          side={trigger ? "bottom" : "top"}
          align="end"
          sideOffset={6}
          collisionPadding={8}
          className="z-40"
        >
          <Popover.Popup aria-label={t.model} className="floating flex max-h-(--available-height) w-80 flex-col">
            <Models config={config} cwd={cwd} onPick={pick} />
          </Popover.Popup>
        </Popover.Positioner>
      </Popover.Portal>
    </Popover.Root>
  );
}

function Models({ config, cwd, onPick }: Omit<ModelPickerProps, "onChange"> & { onPick(model: string | null): void }) {
  const t = useStrings(strings);
  const { data, error, isFetching, refetch } = useHarnessOptions(config.harness, cwd, true);
  const [typed, setTyped] = useState("");
  const query = typed.trim();

  const { models, defaultDetail } = modelsOf(data);
  const listed: Choice<string | null>[] = [
    { value: null, label: t.defaultModel, description: defaultDetail },
    ...models.map(({ id, name, description }) => ({ value: id, label: name, description })),
  ];
  const isListed = (id: string) => listed.some(({ value }) => value === id);
  if (config.model && !isListed(config.model)) listed.push({ value: config.model, label: config.model });
  const choices = listed.filter(({ value, label }) =>
    `${value ?? ""} ${label}`.toLowerCase().includes(query.toLowerCase()),
  );
  if (query && !isListed(query)) choices.push({ value: query, label: query, description: t.useModel });
  const list = useOptionList(choices, query, ({ value }) => onPick(value));

  return (
    <>
      <div className="flex h-9 shrink-0 items-center gap-2 border-b px-3">
        <Search className="size-3.5 text-faint" />
        <Field
          bare
          role="combobox"
          aria-expanded
          aria-label={t.findModel}
          placeholder={t.findModel}
          className="flex-1"
          value={typed}
          onChange={setTyped}
          onKeyDown={list.handleKey}
          {...list.fieldProps}
        />
      </div>
      <OptionList list={list} label={t.model}>
        {(choice) => <ChoiceLabel choice={choice} chosen={choice.value === config.model} />}
      </OptionList>
      {!data && isFetching && <Loading label={t.askingModels} className="border-t px-3 py-2" />}
      {error && !isFetching && <ErrorNote error={error} onRetry={refetch} className="border-t p-3" />}
    </>
  );
}
