import clsx from "clsx";
import {
  Bot,
  CornerDownRight,
  File,
  FileDiff,
  FileText,
  type LucideIcon,
  MessagesSquare,
  Quote,
  SquareTerminal,
} from "lucide-react";
import { Fragment, type ReactNode, use, useState } from "react";
import { CopyButton } from "@/components/Copy";
import { Dialog } from "@/components/Dialog";
import { FileOpener } from "@/components/markdown/FileLink";
import { Thumbnail } from "@/components/Thumbnail";
import { TeamPrompt } from "@/features/delegation/TeamPrompt";
import { openReference } from "@/features/references/open";
import { useItemText } from "@/features/session/live";
import { EditButton } from "@/features/undo/TimelineParts";
import { useStrings } from "@/i18n";
import type { Chip, ChipSource, Item, ItemKind, Paste } from "@/kernel";
import { Excerpt } from "./Excerpt";
import { Inset, Output } from "./Inset";
import { strings } from "./strings";
import { useTargetIn, useTimelineView } from "./view";

export function PromptItem({ item, kind }: { item: Item; kind: Extract<ItemKind, { type: "prompt" }> }) {
  const t = useStrings(strings);
  const text = useItemText(item.id);
  // The words that were found may be inside a chip.
  const spelledOut = Boolean(useTargetIn(item.id)?.words);
  const { images, pastes, chips, steer } = kind;
  const team = chips.find(({ source }) => source.type === "team");
  if (team) return <TeamPrompt text={text} chip={team} whole={spelledOut} />;
  const buttons = (
    <div className="absolute right-full bottom-1.5 mr-1 flex opacity-0 has-focus-visible:opacity-100 group-hover/prompt:opacity-100">
      {!steer && item.parent === null && <EditButton turn={item.turn} prompt={{ text, images, pastes, chips }} />}
      {text && <CopyButton text={text} label={t.copyPrompt} />}
    </div>
  );
  return (
    <div className="group/prompt flex flex-col items-end gap-1.5 py-3">
      {steer && (
        <span className="flex items-center gap-1 text-faint text-small">
          <CornerDownRight className="size-3" />
          {t.steered}
        </span>
      )}
      {images.length + pastes.length > 0 && (
        <div className="relative flex max-w-[min(576px,100%-52px)] flex-wrap justify-end gap-1.5">
          {!text && buttons}
          {images.map((image, index) => (
            <Thumbnail key={index} image={image} />
          ))}
          {pastes.map((paste, index) => (
            <PasteCard key={index} paste={paste} />
          ))}
        </div>
      )}
      {text && (
        <div className="relative max-w-[min(576px,100%-52px)]">
          {buttons}
          <p className="max-h-80 cursor-auto select-text overflow-y-auto whitespace-pre-wrap rounded-xl rounded-tr-xs bg-hover px-3 py-2 wrap-anywhere">
            {spelledOut ? text : withChips(text, chips)}
          </p>
        </div>
      )}
    </div>
  );
}

function withChips(text: string, chips: Chip[]): ReactNode[] {
  const parts = chips.map((chip, index) => (
    <Fragment key={index}>
      {text.slice(chips[index - 1]?.end ?? 0, chip.start)}
      <ChipView chip={chip} text={text.slice(chip.start, chip.end)} />
    </Fragment>
  ));
  return [...parts, text.slice(chips.at(-1)?.end ?? 0)];
}

const CHIPS: Record<ChipSource["type"], { Icon: LucideIcon | null; colour: string }> = {
  file: { Icon: File, colour: "text-chip-file" },
  command: { Icon: null, colour: "text-chip-command" },
  quote: { Icon: Quote, colour: "text-chip-quote" },
  terminal: { Icon: SquareTerminal, colour: "text-chip-quote" },
  review: { Icon: FileDiff, colour: "text-chip-quote" },
  session: { Icon: MessagesSquare, colour: "text-chip-quote" },
  answer: { Icon: Quote, colour: "text-chip-quote" },
  harness: { Icon: Bot, colour: "text-chip-command" },
  team: { Icon: null, colour: "text-chip-quote" },
};

const CHIP = "inline-flex max-w-full items-center gap-1 rounded-md bg-current/10 px-1.5 align-bottom";

function ChipView({ chip: { label, source }, text }: { chip: Chip; text: string }) {
  const view = useTimelineView();
  const openFile = use(FileOpener);
  const [open, setOpen] = useState(false);
  const { Icon, colour } = CHIPS[source.type];
  if (!Icon || (source.type === "file" && !openFile)) return <span className={clsx(CHIP, colour)}>{label}</span>;
  if (source.type === "harness") {
    return (
      <span className={clsx(CHIP, colour, "rounded-full! px-2!")}>
        <Icon className="size-3" />
        {label}
      </span>
    );
  }

  function follow() {
    if (source.type === "file") openFile?.(source.path);
    else if (source.type === "quote") view.reveal({ item: source.item, words: "", nth: 0, tint: true });
    else if (source.type === "session") openReference(source.session);
    else setOpen(true);
  }
  return (
    <>
      <button
        type="button"
        title={text.trim().slice(0, 500)}
        className={clsx(CHIP, colour, "hover:bg-current/15")}
        onClick={follow}
      >
        <Icon className="size-3" />
        <span className="truncate">{label}</span>
      </button>
      {open && (
        <Dialog title={label} onClose={() => setOpen(false)}>
          <Inset>
            <Output text={text.trim()} fromStart />
          </Inset>
        </Dialog>
      )}
    </>
  );
}

function PasteCard({ paste }: { paste: Paste }) {
  const t = useStrings(strings);
  const [open, setOpen] = useState(false);
  const name = paste.name || t.pastedText;
  return (
    <>
      <button
        type="button"
        className="flex h-14 max-w-56 items-center gap-2 rounded-lg border bg-surface px-3 text-left hover:bg-hover"
        onClick={() => setOpen(true)}
      >
        <FileText className="text-faint" />
        <span className="min-w-0">
          <span className="block truncate text-caption">{name}</span>
          <span className="block text-faint text-small">{t.pasted(paste.lines)}</span>
        </span>
      </button>
      {open && (
        <Dialog title={name} description={t.pasted(paste.lines)} onClose={() => setOpen(false)}>
          <Inset>
            <Excerpt text="" whole={paste.blob}>
              {(part, all) => <Output text={part} all={all} fromStart />}
            </Excerpt>
          </Inset>
        </Dialog>
      )}
    </>
  );
}
