import { useMutation } from "@tanstack/react-query";
import { useId, useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Field } from "@/components/Field";
import { Labelled, Options, TextBox } from "@/components/Form";
import { ErrorNote } from "@/components/Status";
import { Switch } from "@/features/settings/sections/controls";
import { useStrings } from "@/i18n";
import type { Hook, HookEvent } from "@/kernel";
import { changeHook } from "./queries";
import { strings } from "./strings";

const DEFAULT_SECONDS = 30;
const CAN_REFUSE: HookEvent[] = ["prompt", "approval", "handoff", "gate_result"];
const HAS_TOOL: HookEvent[] = ["approval", "tool_end"];
const TYPED = "w-full font-mono text-caption placeholder:font-sans";

const split = (text: string, by: RegExp) => text.split(by).flatMap((word) => word.trim() || []);

/** With `old`, it changes that hook. */
export function HookDialog({ old, onClose }: { old?: { name: string; hook: Hook }; onClose(): void }) {
  const t = useStrings(strings);
  const id = useId();
  const was = old?.hook;
  const [name, setName] = useState(old?.name ?? "");
  const [event, setEvent] = useState<HookEvent>(was?.event ?? "approval");
  const [command, setCommand] = useState(was?.command ?? "");
  const [guard, setGuard] = useState(!was || was.guard || !CAN_REFUSE.includes(was.event));
  const [seconds, setSeconds] = useState(String(was?.timeout ?? ""));
  const [harnesses, setHarnesses] = useState(was?.harnesses.join(", ") ?? "");
  const [tools, setTools] = useState(was?.tools.join(", ") ?? "");
  const [folders, setFolders] = useState(was?.projects.join("\n") ?? "");
  const { mutate, error, isPending } = useMutation({ mutationFn: changeHook, onSuccess: onClose });

  const [canRefuse, hasTool] = [CAN_REFUSE.includes(event), HAS_TOOL.includes(event)];
  const isReady = name.trim() !== "" && command.trim() !== "" && !isPending;

  function submit() {
    if (!isReady) return;
    const hook: Hook = {
      event,
      command,
      timeout: seconds === "" ? DEFAULT_SECONDS : Number(seconds),
      guard: guard && canRefuse,
      enabled: was?.enabled ?? true,
      harnesses: split(harnesses, /[\s,，、]/),
      tools: hasTool ? split(tools, /[,，、]/) : [],
      projects: split(folders, /\n/),
    };
    mutate({ action: "save", name, hook, replace: old !== undefined });
  }

  const field = (part: string, label: string, value: string, onChange: (value: string) => void, example: string) => (
    <Labelled label={label} field={`${id}-${part}`}>
      <Field
        id={`${id}-${part}`}
        className={TYPED}
        placeholder={example}
        value={value}
        onChange={onChange}
        onEnter={submit}
      />
    </Labelled>
  );
  const lines = (label: string, value: string, onChange: (value: string) => void, example: string) => (
    <TextBox code label={label} rows={2} placeholder={example} value={value} onChange={onChange} />
  );
  const onSeconds = (text: string) => setSeconds(text.normalize("NFKC").replace(/\D/g, "").slice(0, 3));
  return (
    <Dialog
      working
      title={old ? t.edit(old.name) : t.add}
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>{t.cancel}</Button>
          <Button variant="primary" disabled={!isReady} onClick={submit}>
            {t.save}
          </Button>
        </>
      }
    >
      {!old && field("name", t.name, name, setName, "no-force-push")}
      <Options<HookEvent> label={t.event} names={t.events} value={event} onChange={setEvent}>
        <p className="text-small text-soft">{t.eventHelp[event]}</p>
      </Options>
      {lines(t.command, command, setCommand, "~/bin/check-call")}
      <p className="-mt-1.5 text-small text-soft">{t.commandHelp}</p>
      {canRefuse && (
        <div className="flex items-center gap-4">
          <div className="min-w-0 flex-1">
            <p className="text-caption">{t.isGuard}</p>
            <p className="text-small text-soft">{t.guardHelp}</p>
          </div>
          <Switch label={t.isGuard} on={guard} onChange={setGuard} />
        </div>
      )}
      <div className="grid auto-cols-fr grid-flow-col gap-3">
        {field("timeout", t.timeout, seconds, onSeconds, String(DEFAULT_SECONDS))}
        {field("harnesses", t.harnesses, harnesses, setHarnesses, t.all("codex, pi"))}
        {hasTool && field("tools", t.tools, tools, setTools, t.all("command, edit"))}
      </div>
      {lines(t.folders, folders, setFolders, t.everywhere)}
      {error && <ErrorNote error={error} />}
    </Dialog>
  );
}
