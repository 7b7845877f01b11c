import { BookUp, Ellipsis, Pencil, Trash2 } from "lucide-react";
import { IconButton } from "@/components/Button";
import { askFirst } from "@/components/confirm";
import { Menu, MenuChoices, MenuItem, MenuSeparator } from "@/components/Menu";
import { Badge } from "@/components/Status";
import { toast, toastError } from "@/components/Toasts";
import { useStrings } from "@/i18n";
import type { MemoryEntry, MemoryState } from "@/kernel";
import { changeMemory, GENERAL_KINDS, offerInbox } from "./changes";
import { editEntry } from "./EntryDialog";
import { Facts, ITEM, Words } from "./parts";
import { strings } from "./strings";

export const STATES = Object.keys(strings.en.states) as MemoryState[];

export function EntryRow({ entry, cwd }: { entry: MemoryEntry; cwd: string | null }) {
  const t = useStrings(strings);
  const { id, content, state } = entry;
  const isGeneral = GENERAL_KINDS.includes(content.kind);
  const edit = () =>
    editEntry({ purpose: "edit", cwd, content, kinds: [], change: (content) => ({ type: "edit", id, content }) });
  async function promote() {
    await changeMemory(cwd, { type: "promote", id, to: null });
    toast({ text: t.promoted, action: offerInbox() });
  }
  async function forget() {
    const body = (
      <>
        <p className="line-clamp-4 text-ink wrap-anywhere">{content.text}</p>
        <p>{t.forgetHelp}</p>
      </>
    );
    if (await askFirst(t.forgetTitle, body, t.forget)) await changeMemory(cwd, { type: "forget", id });
  }

  return (
    <div data-testid="memory-entry" className={ITEM}>
      <div className="min-w-0 flex-1">
        <Words content={content} />
        <Facts source={entry.source} date={entry.date}>
          {!isGeneral && <Badge>{t.kinds[content.kind]}</Badge>}
          {state !== "active" && <Badge tone={state === "blocked" ? "warning" : "plain"}>{t.states[state]}</Badge>}
          {entry.automatic && <Badge>{t.automatic}</Badge>}
        </Facts>
      </div>
      <div className="-my-0.5 flex gap-1">
        <IconButton icon={Pencil} label={t.edit} onClick={edit} />
        <Menu align="end" trigger={<IconButton icon={Ellipsis} label={t.moreActions} />}>
          <MenuChoices
            label={t.state}
            choices={STATES.map((value) => ({ value, label: t.states[value] }))}
            value={state}
            onChange={(state) => changeMemory(cwd, { type: "set_state", id, state }).catch(toastError)}
          />
          <MenuSeparator />
          {!isGeneral && (
            <MenuItem icon={BookUp} onClick={() => promote().catch(toastError)}>
              {t.promote}
            </MenuItem>
          )}
          <MenuItem icon={Trash2} onClick={() => forget().catch(toastError)}>
            {t.forget}…
          </MenuItem>
        </Menu>
      </div>
    </div>
  );
}
