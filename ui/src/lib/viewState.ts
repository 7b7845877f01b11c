import type { StoreApi } from "zustand";
import { commands } from "@/kernel";

const SAVE_PAUSE = 150;
const RETRY_PAUSE = 2000;

const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

function parse(json: string | null): unknown {
  try {
    return JSON.parse(json ?? "null");
  } catch {
    return null;
  }
}

/**
 * Fills a store with what an earlier launch kept, if `isValid` still accepts it, and saves each change from then
 * on. The first change is saved at once, since the app may be killed; a burst is saved at intervals.
 */
export async function keepViewState<T>(key: string, store: StoreApi<T>, isValid: (saved: unknown) => saved is T) {
  const saved = parse(await commands.viewStateGet(key));
  if (isValid(saved)) store.setState(saved, true);

  let written = store.getState();
  let saving = false;
  store.subscribe(async () => {
    if (saving) return;
    saving = true;
    for (let state = store.getState(); state !== written; state = store.getState()) {
      try {
        await commands.viewStateSet(key, JSON.stringify(state));
        written = state;
        await sleep(SAVE_PAUSE);
      } catch {
        await sleep(RETRY_PAUSE);
      }
    }
    saving = false;
  });
}
