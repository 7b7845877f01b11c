import {
  type ChangeEvent,
  type KeyboardEvent,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { MAC } from "@/features/shortcuts/chords";
import { isComposing } from "@/lib/keys";
import {
  type Content,
  chipAround,
  difference,
  type NewChip,
  plain,
  type Range,
  replaced,
  shown,
  sliced,
  spacedChip,
  type Words,
  written,
} from "./content";
import { type DraftKey, editDraft, editors } from "./drafts";
import { type Snapshot, UndoStack } from "./undo";

export type EditorState = ReturnType<typeof useEditor>;

const caretAt = (at: number): Range => ({ start: at, end: at });

/** Typing, deleting and composing are each undone in runs. */
const RUNS = /^(?:insertText|deleteContent)|Composition/;

/** Edits a draft's words through a plain text field, in which each chip behaves as one character. */
export function useEditor(draft: DraftKey, { text, chips }: Words) {
  const field = useRef<HTMLTextAreaElement>(null);
  const content = useMemo(() => shown({ text, chips }), [text, chips]);
  const [selection, setSelection] = useState(() => caretAt(content.text.length));
  const undo = useRef(new UndoStack());
  /** The last edit made here, until it is drawn. */
  const pending = useRef<Range | null>(null);
  const beforeInput = useRef(selection);

  const selected = (): Range => ({ start: field.current?.selectionStart ?? 0, end: field.current?.selectionEnd ?? 0 });

  function show(next: Snapshot) {
    // From empty to empty, nothing is drawn.
    if (!content.text && !next.content.text) return;
    pending.current = next.selection;
    editDraft(draft, () => written(next.content));
  }

  useLayoutEffect(() => {
    // Words that came from elsewhere (history, the queue, a send) are a new start.
    if (!pending.current) undo.current = new UndoStack();
    const wanted = pending.current ?? caretAt(content.text.length);
    pending.current = null;
    const element = field.current;
    // Setting the selection would end a composition, and in WebKit takes the focus.
    const differs = element?.selectionStart !== wanted.start || element.selectionEnd !== wanted.end;
    if (differs && element === document.activeElement) element?.setSelectionRange(wanted.start, wanted.end);
    setSelection(wanted);
  }, [content]);

  function replace(range: Range, added: Content, run: string | null = null, before = selection) {
    undo.current.record({ content, selection: before }, run);
    const result = replaced(content, range, added);
    show({ content: result.content, selection: caretAt(result.caret) });
  }

  const addChip = (chip: NewChip, range = selection) =>
    replace(range, spacedChip(chip, content.text.slice(0, range.start)));

  function focus() {
    if (field.current === document.activeElement) return;
    field.current?.focus({ preventScroll: true });
    field.current?.setSelectionRange(selection.start, selection.end);
  }

  function travel(direction: "undo" | "redo") {
    const snapshot = undo.current.step(direction, { content, selection });
    if (snapshot) show(snapshot);
  }

  const onBeforeInput = useEffectEvent((event: InputEvent) => {
    beforeInput.current = selected();
    // From the system's Edit menu.
    if (!event.inputType.startsWith("history")) return;
    event.preventDefault();
    travel(event.inputType === "historyUndo" ? "undo" : "redo");
  });
  const onFocusAsked = useEffectEvent(focus);
  const onChipAdded = useEffectEvent((chip: NewChip) => {
    focus();
    addChip(chip);
  });
  useEffect(() => {
    const listeners = new AbortController();
    field.current?.addEventListener("beforeinput", (event) => onBeforeInput(event), { signal: listeners.signal });
    editors.set(draft, { focus: () => onFocusAsked(), addChip: (chip) => onChipAdded(chip) });
    return () => {
      listeners.abort();
      editors.delete(draft);
    };
  }, [draft]);

  function onChange({ target, nativeEvent }: ChangeEvent<HTMLTextAreaElement>) {
    const { range, added } = difference(content.text, target.value, beforeInput.current.start, target.selectionEnd);
    const run = nativeEvent instanceof InputEvent ? RUNS.exec(nativeEvent.inputType)?.[0] : null;
    if (added === " " && run === "insertText") undo.current.endRun();
    replace(range, plain(added), run, beforeInput.current);
    // An input method may leave the caret inside what it wrote.
    if (run === "Composition" && pending.current) pending.current = selected();
  }

  /** Moves an end of the selection that has landed inside a chip: across it from an edge, else to the nearer one. */
  function outsideChips(at: number, from: number): number {
    const chip = chipAround(content, at);
    if (!chip) return at;
    if (from === chip.start) return chip.end;
    return from === chip.end || at - chip.start < chip.end - at ? chip.start : chip.end;
  }

  function onSelect() {
    const element = field.current;
    if (!element || pending.current) return;
    const now = selected();
    const start = outsideChips(now.start, selection.start);
    const end = now.end === now.start ? start : Math.max(start, outsideChips(now.end, selection.end));
    if (start !== now.start || end !== now.end) element.setSelectionRange(start, end, element.selectionDirection);
    if (start === selection.start && end === selection.end) return;
    setSelection({ start, end });
  }

  /** Returns whether the key was for undo or redo. */
  function handleKey(event: KeyboardEvent): boolean {
    if (isComposing(event)) return false;
    if (/^(Arrow|Home|End|Page)/.test(event.key)) undo.current.endRun();
    // With a layout that has no Latin letters, the key's place stands for it.
    const letter = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() : event.code.replace("Key", "").toLowerCase();
    const redo = letter === "y" && event.ctrlKey && !MAC;
    if (event.altKey || !(redo || (letter === "z" && (event.ctrlKey || event.metaKey)))) return false;
    event.preventDefault();
    travel(redo || event.shiftKey ? "redo" : "undo");
    return true;
  }

  return {
    field,
    content,
    selection,
    /** Read from the field, which is ahead of `selection` while a key is handled. */
    selected,
    selectedContent: () => sliced(content, selected().start, selected().end),
    replace,
    addChip,
    focus,
    handleKey,
    onChange,
    onSelect,
  };
}
