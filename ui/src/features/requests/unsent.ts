// What has been typed or chosen in a request's card. It outlives the card, so a look at another session loses nothing.

import { createContext, use, useState } from "react";

const unsent = new Map<string, unknown>();

/** Names the request that a card shows. */
export const RequestKey = createContext("");

export const forgetUnsent = (key: string) => unsent.delete(key);

export function useUnsent<T>(blank: T): [T, (value: T) => void] {
  const key = use(RequestKey);
  const [value, setValue] = useState((unsent.get(key) as T | undefined) ?? blank);
  function change(changed: T) {
    unsent.set(key, changed);
    setValue(changed);
  }
  return [value, change];
}
