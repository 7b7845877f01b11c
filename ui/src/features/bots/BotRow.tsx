import { useMutation } from "@tanstack/react-query";
import { Pencil, Trash2, UserRound, X } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { ConfirmRemoval } from "@/components/confirm";
import { Badge } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { strings as composerStrings } from "@/features/composer/strings";
import { useHarnessName } from "@/features/harnesses/queries";
import { Select, Switch } from "@/features/settings/sections/controls";
import { ChoiceRow } from "@/features/workflows/InputFields";
import { useLocale, useStrings } from "@/i18n";
import { formatMoment } from "@/i18n/format";
import { KernelText } from "@/i18n/kernel";
import type { BotAction, BotInfo } from "@/kernel";
import { baseName } from "@/lib/paths";
import { revealHidden } from "@/lib/text";
import { BotDialog } from "./BotDialog";
import { PairDialog } from "./PairDialog";
import { changeBot } from "./queries";
import { strings } from "./strings";

export function BotRow({ bot }: { bot: BotInfo }) {
  const t = useStrings(strings);
  const { levels } = useStrings(composerStrings);
  const locale = useLocale();
  const { name, settings, status, last_error } = bot;
  const harness = useHarnessName(settings.harness);
  const [dialog, setDialog] = useState<"edit" | "pair" | "remove" | null>(null);
  const { mutate: change } = useMutation({
    mutationFn: (action: BotAction) => changeBot(name, action),
    onError: toastError,
  });
  const close = () => setDialog(null);
  const facts = [t.services[settings.service], baseName(settings.project), harness, levels[settings.access].name];
  const policies = (["private", "groups"] as const).map((kind) => t.policy(t[kind], t.policies[settings[kind]]));

  return (
    <li aria-label={name} className="flex flex-col gap-3 px-4 py-3">
      <div className="flex items-center gap-1">
        <div className="mr-3 min-w-0 flex-1">
          <p className="flex items-center gap-2">
            <span className="truncate font-medium">{name}</span>
            <span role="status" className="flex">
              <Badge tone={status === "connected" ? "waiting" : status === "failed" ? "warning" : "plain"}>
                {t.statuses[status]}
              </Badge>
            </span>
          </p>
          <p className="text-caption text-soft wrap-anywhere">{facts.join(" · ")}</p>
          <p className="text-caption text-soft">{policies.join(" · ")}</p>
        </div>
        <Button className="mr-1" onClick={() => setDialog("pair")}>
          {t.pair}
        </Button>
        <IconButton icon={Pencil} label={t.edit(name)} onClick={() => setDialog("edit")} />
        <IconButton icon={Trash2} label={t.remove(name)} className="mr-2" onClick={() => setDialog("remove")} />
        <Switch label={t.use(name)} on={settings.enabled} onChange={(on) => change({ type: "enable", on })} />
      </div>
      {last_error && (
        <div className="flex items-start gap-3 text-caption">
          <div className="min-w-0 flex-1">
            <p className={status === "failed" ? "text-danger" : "text-soft"}>
              {t.lastError(formatMoment(last_error.at, Date.now(), locale))}
            </p>
            <KernelText
              as="p"
              text={last_error.message}
              format={revealHidden}
              className="select-text text-small text-soft wrap-anywhere"
            />
          </div>
          {status === "failed" && <Button onClick={() => change({ type: "enable", on: true })}>{t.retry}</Button>}
        </div>
      )}
      <People bot={bot} change={change} />
      {dialog === "edit" && <BotDialog old={bot} onClose={close} />}
      {dialog === "pair" && <PairDialog bot={bot} onClose={close} />}
      {dialog === "remove" && (
        <ConfirmRemoval name={name} action={() => changeBot(name, { type: "remove" })} onClose={close}>
          {t.removeText}
        </ConfirmRemoval>
      )}
    </li>
  );
}

function People({ bot: { people, chats }, change }: { bot: BotInfo; change(action: BotAction): void }) {
  const t = useStrings(strings);
  if (people.length === 0) return <p className="border-t pt-3 text-caption text-soft">{t.nobody}</p>;
  const choices = chats.map(({ id, kind }) => ({
    value: id,
    label: `${t.chatKinds[kind]} …${revealHidden(id.slice(-6))}`,
    description: revealHidden(id),
  }));
  return (
    <div className="flex flex-col gap-2 border-t pt-3">
      <ul aria-label={t.people} className="flex flex-col gap-1">
        {people.map(({ id, label }) => (
          <li key={id} className="flex items-center gap-2 text-caption">
            <UserRound className="text-soft" />
            {label && <span className="truncate">{revealHidden(label)}</span>}
            <code className="min-w-0 flex-1 select-text truncate text-small text-soft">{revealHidden(id)}</code>
            <IconButton
              small
              icon={X}
              label={t.unpair(label ?? id)}
              onClick={() => change({ type: "unpair", person: id })}
            />
          </li>
        ))}
      </ul>
      <ChoiceRow label={t.owner} help={t.ownerHelp}>
        <Select
          label={t.owner}
          choices={[{ value: "", label: t.noOwner }, ...choices]}
          value={chats.find((chat) => chat.owner)?.id ?? ""}
          onChange={(chat) => change({ type: "owner", chat: chat || null })}
        />
      </ChoiceRow>
    </div>
  );
}
