import clsx from "clsx";
import {
  Bot,
  File,
  FileDiff,
  Folder,
  type LucideIcon,
  MessagesSquare,
  SquareTerminal,
  TextQuote,
  X,
} from "lucide-react";
import { type ComponentProps, Fragment, useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import { VERBATIM } from "@/components/Field";
import { useFreshStarts } from "@/features/panes/store";
import type { ChipSource } from "@/kernel";
import { noteComposer } from "@/lib/launch";
import { EDGE, plain, type Range, type ShownChip } from "./content";
import type { EditorState } from "./useEditor";

interface EditorProps extends ComponentProps<"textarea"> {
  editor: EditorState;
  /** Its pane is the one in use. */
  focused: boolean;
  onOpenChip(source: ChipSource): void;
}

const TEXT = "col-start-1 row-start-1 min-w-0 whitespace-pre-wrap px-3 py-1 wrap-break-word";

/**
 * A plain text field, so input methods and screen readers get what the system gives them. Over it lies an unseen
 * copy of its text, which sets its height without measuring and paints the chips in their places.
 */
export function Editor({ editor, focused, onOpenChip, ...props }: EditorProps) {
  const { field, content, selection } = editor;
  const scroller = useRef<HTMLDivElement>(null);
  const freshStarts = useFreshStarts();
  const takeFocus = useEffectEvent(() => {
    // A click inside the pane has already put the focus where the user wants it.
    const pane = field.current?.closest("[data-pane]");
    if (!pane?.contains(document.activeElement) && !pane?.matches(":active")) editor.focus();
    noteComposer();
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: a fresh start is a reason to take the focus again
  useEffect(() => {
    if (focused) takeFocus();
  }, [focused, freshStarts]);

  // The browser follows the caret only through its own edits, and before the copy has grown.
  const atEnd = selection.start === content.text.length;
  const mayScroll = content.text.length > 100 || content.text.includes("\n");
  // biome-ignore lint/correctness/useExhaustiveDependencies: each change of the text may add a line
  useLayoutEffect(() => {
    if (atEnd && mayScroll) scroller.current?.scrollTo({ top: 1e9 });
  }, [atEnd, mayScroll, content]);

  /** A harness's capsule has nothing to open, and goes, with the space after it. */
  function click({ start, end, source }: ShownChip) {
    if (source.type !== "harness") return onOpenChip(source);
    editor.focus();
    editor.replace({ start, end: content.text[end] === " " ? end + 1 : end }, plain(""));
  }

  return (
    <div ref={scroller} className="mt-2 max-h-[min(240px,25vh)] scroll-py-1 overflow-y-auto">
      <div className="grid grid-cols-1">
        <textarea
          {...VERBATIM}
          ref={field}
          rows={1}
          data-composer
          value={content.text}
          className={`${TEXT} resize-none overflow-hidden outline-none placeholder:truncate`}
          onChange={editor.onChange}
          onSelect={editor.onSelect}
          {...props}
        />
        <div aria-hidden className={`${TEXT} invisible relative`}>
          {content.chips.map((chip, index) => (
            <Fragment key={chip.start}>
              {content.text.slice(content.chips[index - 1]?.end ?? 0, chip.start) + EDGE}
              <ChipFace chip={chip} selection={selection} onClick={() => click(chip)}>
                {content.text.slice(chip.start + EDGE.length, chip.end - EDGE.length)}
              </ChipFace>
              {EDGE}
            </Fragment>
          ))}
          {/* The space keeps an empty last line. One of no width would start a search for a font that has it. */}
          {`${content.text.slice(content.chips.at(-1)?.end ?? 0)} `}
        </div>
      </div>
    </div>
  );
}

const TONES: Record<ChipSource["type"], string> = {
  file: "text-chip-file",
  command: "text-chip-command",
  quote: "text-chip-quote",
  terminal: "text-chip-quote",
  review: "text-chip-quote",
  session: "text-chip-quote",
  answer: "text-chip-quote",
  harness: "text-chip-command",
  team: "text-chip-quote",
};

const ICONS: Partial<Record<ChipSource["type"], LucideIcon>> = {
  file: File,
  quote: TextQuote,
  terminal: SquareTerminal,
  review: FileDiff,
  session: MessagesSquare,
  answer: TextQuote,
  harness: Bot,
};

const ICON = "absolute top-[0.24em] left-[0.32em] size-[0.9em]";

interface ChipFaceProps {
  chip: ShownChip;
  selection: Range;
  onClick(): void;
  children: string;
}

/** It covers the same letters in the field, so nothing about it may change their size or place. */
function ChipFace({ chip: { start, end, text, source }, selection, onClick, children }: ChipFaceProps) {
  const Icon = source.type === "file" && source.path.endsWith("/") ? Folder : ICONS[source.type];
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: Alt+Enter beside the chip, or Backspace, does the same
    // biome-ignore lint/a11y/useKeyWithClickEvents: as above
    <span
      data-testid="draft-chip"
      title={text.trim().slice(0, 600)}
      className={clsx(
        "visible relative py-px",
        source.type === "harness" ? "group/capsule rounded-full" : "rounded-md",
        selection.start <= start && end <= selection.end
          ? "bg-[color-mix(in_srgb,currentColor_20%,var(--card))]"
          : "bg-[color-mix(in_srgb,currentColor_11%,var(--card))]",
        ["quote", "file", "session", "harness"].includes(source.type) && "cursor-pointer",
        TONES[source.type],
      )}
      onMouseDown={(event) => event.preventDefault()}
      onClick={onClick}
    >
      {Icon && <Icon className={clsx(ICON, "group-hover/capsule:hidden")} />}
      {source.type === "harness" && <X className={clsx(ICON, "hidden group-hover/capsule:block")} />}
      {children}
    </span>
  );
}
