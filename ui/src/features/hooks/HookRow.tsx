import { useMutation } from "@tanstack/react-query";
import { Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { ConfirmRemoval } from "@/components/confirm";
import { Badge } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { Switch } from "@/features/settings/sections/controls";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { commands, type HookInfo } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { HookDialog } from "./HookDialog";
import { changeHook } from "./queries";
import { strings } from "./strings";
import { TestDialog } from "./TestDialog";

export function HookRow({ info, project }: { info: HookInfo; project: string | null }) {
  const t = useStrings(strings);
  const [dialog, setDialog] = useState<"edit" | "remove" | "test" | null>(null);
  const { name, hook, mistakes, in_project } = info;
  const trial = useMutation({
    mutationFn: (input: string | null) => commands.hookTest({ name, in_project, cwd: project, input }),
  });
  const close = () => setDialog(null);
  const sound = mistakes.length === 0 ? hook : null;
  const limits = hook ? [...hook.harnesses, ...hook.tools, ...hook.projects] : [];

  function test() {
    setDialog("test");
    trial.mutate(null);
  }

  return (
    <li aria-label={name || t.unreadable} className="flex items-center gap-1 px-4 py-3">
      <div className="mr-3 min-w-0 flex-1">
        <p className="flex flex-wrap items-center gap-x-2">
          <span className="truncate font-medium">{name || t.unreadable}</span>
          {hook && <Badge>{t.events[hook.event]}</Badge>}
          {hook?.guard && <Badge tone="waiting">{t.guard}</Badge>}
        </p>
        <p className="line-clamp-2 select-text font-mono text-small text-soft wrap-anywhere">
          {revealHidden(hook?.command ?? "")}
        </p>
        {limits.length > 0 && <p className="text-small text-soft wrap-anywhere">{t.only(limits.join(", "))}</p>}
        {mistakes.map(({ line, message }) => (
          <p key={`${line} ${message}`} className="select-text text-caption text-danger wrap-anywhere">
            {line !== null && t.line(line)}
            <KernelText text={message} format={revealHidden} />
          </p>
        ))}
        {!sound && hook?.enabled !== false && (
          <p className="text-caption text-soft">{hook?.guard === false ? t.observerMistake : t.guardMistake}</p>
        )}
      </div>
      {sound && (
        <Button aria-label={t.testNamed(name)} className="mr-1" onClick={test}>
          {t.test}
        </Button>
      )}
      {sound && !in_project && (
        <>
          <IconButton icon={Pencil} label={t.edit(name)} onClick={() => setDialog("edit")} />
          <IconButton icon={Trash2} label={t.remove(name)} className="mr-2" onClick={() => setDialog("remove")} />
          <Switch
            label={t.use(name)}
            on={sound.enabled}
            onChange={(enabled) =>
              changeHook({ action: "save", name, hook: { ...sound, enabled }, replace: true }).catch(toastError)
            }
          />
        </>
      )}
      {sound && dialog === "edit" && <HookDialog old={{ name, hook: sound }} onClose={close} />}
      {sound && dialog === "test" && <TestDialog name={name} guard={sound.guard} trial={trial} onClose={close} />}
      {dialog === "remove" && (
        <ConfirmRemoval name={name} action={() => changeHook({ action: "remove", name })} onClose={close}>
          {t.removeText}
        </ConfirmRemoval>
      )}
    </li>
  );
}
