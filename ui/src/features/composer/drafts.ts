import { create } from "zustand";
import type { Prompt } from "@/kernel";
import { isRecord } from "@/lib/values";
import { keepViewState } from "@/lib/viewState";

/** A session's id, or a name for the pane that will start one. */
export type DraftKey = string;

type Drafts = Record<DraftKey, Prompt>;

const EMPTY: Prompt = { text: "", images: [], pastes: [], chips: [] };

const useDrafts = create<Drafts>(() => ({}));

const isDrafts = (saved: unknown): saved is Drafts =>
  isRecord(saved) &&
  Object.values(saved).every(
    (draft) => isRecord(draft) && typeof draft.text === "string" && Array.isArray(draft.images),
  );

export const keepDrafts = () => keepViewState("drafts", useDrafts, isDrafts);

export const useDraft = (key: DraftKey) => useDrafts((drafts) => drafts[key] ?? EMPTY);

export function editDraft(key: DraftKey, edit: (draft: Prompt) => Partial<Prompt>) {
  const { [key]: before = EMPTY, ...others } = useDrafts.getState();
  const draft = { ...before, ...edit(before) };
  useDrafts.setState(draft.text || draft.images.length > 0 ? { ...others, [key]: draft } : others, true);
}

/** Takes what was sent out of a draft, and leaves whatever was added while it was on its way. */
export function clearSent(key: DraftKey, sent: Prompt) {
  editDraft(key, ({ text, images }) => ({
    text: text.startsWith(sent.text) ? text.slice(sent.text.length) : text,
    images: images.filter((image) => !sent.images.includes(image)),
  }));
}

export function moveDraft(from: DraftKey, to: DraftKey) {
  editDraft(to, () => useDrafts.getState()[from] ?? EMPTY);
  editDraft(from, () => EMPTY);
}
