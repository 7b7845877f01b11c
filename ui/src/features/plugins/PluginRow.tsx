import clsx from "clsx";
import { ChevronRight, Trash2 } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { ConfirmRemoval } from "@/components/confirm";
import { Badge, ErrorNote } from "@/components/Status";
import { Switch } from "@/features/settings/sections/controls";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import type { PluginInfo } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { changePlugin, usePluginChange } from "./changing";
import { Additions, Permissions } from "./Details";
import { strings } from "./strings";

export function PluginRow({ plugin, onReview }: { plugin: PluginInfo; onReview(): void }) {
  const t = useStrings(strings);
  const [open, setOpen] = useState(false);
  const [removing, setRemoving] = useState(false);
  const { mutate, error } = usePluginChange();
  const { name, version, description, state, problem } = plugin;
  return (
    <li aria-label={name} className="flex flex-col gap-2 px-4 py-3">
      <div className="flex items-center gap-2">
        <div className="mr-2 min-w-0 flex-1">
          <p className="flex flex-wrap items-center gap-x-2">
            <span className="truncate font-medium">{name}</span>
            {version && <Badge>{version}</Badge>}
            {(state === "needs_approval" || state === "broken") && <Badge tone="warning">{t.states[state]}</Badge>}
          </p>
          <p className="line-clamp-2 text-caption text-soft wrap-anywhere">{description}</p>
        </div>
        <IconButton icon={Trash2} label={t.remove(name)} onClick={() => setRemoving(true)} />
        {state === "needs_approval" && (
          <Button aria-label={t.reviewNamed(name)} onClick={onReview}>
            {t.review}
          </Button>
        )}
        {(state === "enabled" || state === "disabled") && (
          <Switch
            label={t.use(name)}
            on={state === "enabled"}
            onChange={(on) => mutate({ type: on ? "enable" : "disable", name })}
          />
        )}
      </div>
      {error && <ErrorNote error={error} />}
      {problem && (
        <div className="text-caption">
          <p className="text-danger">{state === "broken" ? t.cannotBeUsed : t.listenerFailed}</p>
          <KernelText
            as="p"
            text={problem}
            format={revealHidden}
            className="line-clamp-6 select-text text-small text-soft wrap-anywhere"
          />
        </div>
      )}
      {state !== "broken" && (
        <button
          type="button"
          aria-expanded={open}
          className="flex items-center gap-2 self-start rounded-md text-caption text-soft hover:text-ink"
          onClick={() => setOpen(!open)}
        >
          <ChevronRight className={clsx("p-px transition-transform", open && "rotate-90")} />
          {t.summary(plugin.tools.length, plugin.commands.length)}
        </button>
      )}
      {open && state !== "broken" && (
        <div className="ml-6 flex flex-col gap-3">
          <Additions plugin={plugin} />
          <Permissions plugin={plugin} />
        </div>
      )}
      {removing && (
        <ConfirmRemoval
          name={name}
          action={() => changePlugin({ type: "remove", name })}
          onClose={() => setRemoving(false)}
        >
          {t.removeText}
        </ConfirmRemoval>
      )}
    </li>
  );
}
