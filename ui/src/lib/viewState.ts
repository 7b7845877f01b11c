import { replaceEqualDeep } from "@tanstack/react-query";
import type { StoreApi } from "zustand";
import { commands } from "@/kernel";

const SAVE_PAUSE = 150;
const RETRY_PAUSE = 2000;

const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

let reading: Promise<Map<string, string>> | undefined;

/** The stores all ask at launch, and share one call. */
function readAll() {
  reading ??= commands
    .viewStateGet()
    .then((entries) => new Map(entries))
    .finally(() => {
      reading = undefined;
    });
  return reading;
}

function parse(json: string | undefined): unknown {
  try {
    return JSON.parse(json ?? "null");
  } catch {
    return null;
  }
}

/** `theirs`, with the entries that `mine` has changed since `base`. */
function rebased<T extends object>(base: T, mine: T, theirs: T): T {
  const keys = Object.keys({ ...mine, ...theirs }) as (keyof T)[];
  const entries = keys.map((key) => [key, (mine[key] === base[key] ? theirs : mine)[key]]);
  return replaceEqualDeep(mine, Object.fromEntries(entries.filter(([, value]) => value !== undefined)));
}

/**
 * Fills a store with what an earlier launch kept, if `isValid` still accepts it, and saves each change from then
 * on. The first change is saved at once, since the app may be killed; a burst is saved at intervals. A `shared`
 * store holds the user's words, so other tabs and windows follow it: their next save would erase them otherwise.
 */
export async function keepViewState<T extends object>(
  key: string,
  store: StoreApi<T>,
  isValid: (saved: unknown) => saved is T,
  { shared = false } = {},
) {
  const saved = parse((await readAll()).get(key));
  if (isValid(saved)) store.setState(saved, true);

  let written = store.getState();
  function follow(theirs: unknown) {
    // This one has changes of its own on their way, which the others will follow.
    if (store.getState() !== written || !isValid(theirs)) return;
    // What is the same keeps its identity, by which a sent image and the editor's undo know it.
    written = replaceEqualDeep(written, theirs);
    store.setState(written, true);
  }
  const tabs = shared ? new BroadcastChannel(key) : null;
  tabs?.addEventListener("message", ({ data }) => follow(data));
  // Another browser, or the window, cannot be heard, but the user can type in only one at a time.
  if (shared) {
    addEventListener("focus", async () => {
      const mine = written;
      const stored = (await readAll().catch(() => null))?.get(key);
      if (written === mine && stored !== JSON.stringify(mine)) follow(parse(stored));
    });
  }

  let saving = false;
  store.subscribe(async () => {
    if (saving) return;
    saving = true;
    while (store.getState() !== written) {
      try {
        // A send that ends, or an erasure, changes a draft while the user may be typing elsewhere.
        const theirs = shared && !document.hasFocus() && parse((await readAll()).get(key));
        if (isValid(theirs)) store.setState(rebased(written, store.getState(), theirs), true);
        const state = store.getState();
        await commands.viewStateSet(key, JSON.stringify(state));
        written = state;
        tabs?.postMessage(state);
        await sleep(SAVE_PAUSE);
      } catch {
        await sleep(RETRY_PAUSE);
      }
    }
    saving = false;
  });
}
