import { create } from "zustand";
import type { Prompt } from "@/kernel";
import { isRecord } from "@/lib/values";
import { keepViewState } from "@/lib/viewState";
import { joined, type NewChip, shown, sliced, spacedChip, written } from "./content";

/** A session's id, or a name for the pane that will start one. */
export type DraftKey = string;

/** A queued prompt that has the composer for now. */
interface QueueEdit {
  id: string;
  original: Prompt;
  displaced: Prompt;
}

export interface Draft {
  prompt: Prompt;
  /** Drafts that were set aside, the latest last. */
  aside: Prompt[];
  edit: QueueEdit | null;
}

type Drafts = Record<DraftKey, Draft>;

export const EMPTY: Prompt = { text: "", images: [], pastes: [], chips: [] };
const BLANK: Draft = { prompt: EMPTY, aside: [], edit: null };

export const useDrafts = create<Drafts>(() => ({}));

const isPrompt = (value: unknown) =>
  isRecord(value) && typeof value.text === "string" && [value.images, value.pastes, value.chips].every(Array.isArray);

const isDrafts = (saved: unknown): saved is Drafts =>
  isRecord(saved) &&
  Object.values(saved).every((draft) => isRecord(draft) && isPrompt(draft.prompt) && Array.isArray(draft.aside));

export const keepDrafts = () => keepViewState("drafts", useDrafts, isDrafts, { shared: true });

export const useDraft = <T>(key: DraftKey, select: (draft: Draft) => T) =>
  useDrafts((drafts) => select(drafts[key] ?? BLANK));

export const draftOf = (key: DraftKey) => useDrafts.getState()[key] ?? BLANK;

export const isEmpty = ({ text, images, pastes }: Prompt) => !/\S/.test(text) && images.length + pastes.length === 0;

export function changeDraft(key: DraftKey, change: (draft: Draft) => Partial<Draft>) {
  const { [key]: before = BLANK, ...others } = useDrafts.getState();
  const draft = { ...before, ...change(before) };
  const worthKeeping = draft.prompt.text || !isEmpty(draft.prompt) || draft.aside.length > 0 || draft.edit;
  useDrafts.setState(worthKeeping ? { ...others, [key]: draft } : others, true);
}

export const editDraft = (key: DraftKey, edit: (prompt: Prompt) => Partial<Prompt>) =>
  changeDraft(key, ({ prompt }) => ({ prompt: { ...prompt, ...edit(prompt) } }));

/** Takes what was sent out of a draft, and leaves whatever was added while it was on its way. */
export function clearSent(key: DraftKey, sent: Prompt) {
  editDraft(key, (now) => ({
    ...(now.text.startsWith(sent.text) && written(sliced(shown(now), shown(sent).text.length))),
    images: now.images.filter((image) => !sent.images.includes(image)),
    pastes: now.pastes.filter((paste) => !sent.pastes.includes(paste)),
  }));
}

export function moveDraft(from: DraftKey, to: DraftKey) {
  changeDraft(to, () => draftOf(from));
  changeDraft(from, () => BLANK);
}

/** Sets the draft aside, if there is one, and puts `wanted` in its place. */
export function swapAside(key: DraftKey, wanted: Prompt = EMPTY) {
  changeDraft(key, ({ prompt, aside }) => ({
    prompt: wanted,
    aside: [...aside.filter((other) => other !== wanted), ...(isEmpty(prompt) ? [] : [prompt])],
  }));
}

/** Sets the draft aside; or, with none, brings back the latest. */
export function toggleAside(key: DraftKey) {
  const { prompt, aside } = draftOf(key);
  swapAside(key, isEmpty(prompt) ? aside.at(-1) : EMPTY);
}

export interface EditorHandle {
  focus(): void;
  /** Replaces the selection. */
  addChip(chip: NewChip): void;
}

/** The editors that are in view. */
export const editors = new Map<DraftKey, EditorHandle>();

export const focusDraft = (key: DraftKey) => editors.get(key)?.focus();

/** Inserts a chip at the caret and focuses the composer. A draft that is out of view gets it at the end. */
export function addChip(key: DraftKey, chip: NewChip) {
  const editor = editors.get(key);
  if (editor) editor.addChip(chip);
  else editDraft(key, (prompt) => written(joined(shown(prompt), spacedChip(chip, prompt.text))));
}
