// The settings in force. They follow the file, whoever changes it.

import { replaceEqualDeep } from "@tanstack/react-query";
import { create } from "zustand";
import { toastError } from "@/components/Toasts";
import { commands, type HarnessId, type Settings, type SettingsState, watch } from "@/kernel";
import { launched } from "@/lib/launch";
import { isRecord } from "@/lib/values";

type KeyAndValue<T> = { [K in keyof T]: [key: K, value: T[K]] }[keyof T];
type Table = "defaults" | "notifications" | "proxy" | "permissions" | "memory" | "browser";

/** A key as the file has it, then its value. Null takes the key out of the file. */
export type SettingChange =
  | KeyAndValue<
      Omit<Settings, Table | "shortcuts" | "harness" | "provider" | "agent" | "mcp" | "bot" | "collaboration">
    >
  | { [T in Table]: [table: T, ...KeyAndValue<Settings[T]>] }[Table]
  | [key: "chat_sites", value: null]
  | [table: "collaboration", key: "enabled" | "teams", value: boolean]
  | [table: "collaboration", roles: "roles", name: string, key: "harness" | "model", value: string | null]
  | [table: "shortcuts", action: string, keys: string | null]
  | [table: "harness", id: HarnessId, key: "path" | "account" | "model" | "effort", value: string | null]
  | [table: "harness", id: HarnessId, key: "args" | "env", value: string[] | null];

/** Until the kernel has answered. The host has marked the page with the theme, if one is chosen. */
const AT_LAUNCH: Settings = {
  theme:
    (["light", "dark"] as const).find((name) => name === globalThis.document?.documentElement.dataset.theme) ??
    "system",
  skin: null,
  text_size: 14,
  language: "system",
  keep_awake: true,
  automatic_backups: true,
  default_rules: true,
  editor: null,
  chat_sites: ["https://chatgpt.com/"],
  defaults: { harness: null, access: "ask" },
  notifications: { finished: true, asks: true },
  proxy: { url: null, password_env: null, no_proxy: null },
  shortcuts: {},
  harness: {},
  provider: {},
  agent: { main: null, small: null, retries: 4 },
  permissions: { allow: [], ask: [], deny: [] },
  mcp: {},
  bot: {},
  collaboration: { enabled: true, teams: true, roles: {} },
  memory: { mode: "ask", pause_profile: false, distil_with_model: false },
  browser: { enabled: false, path: null },
};

export const useSettingsFile = create<SettingsState>(() => ({
  settings: AT_LAUNCH,
  path: "",
  mistakes: [],
  warnings: [],
}));

export const useSettings = <T>(select: (settings: Settings) => T): T =>
  useSettingsFile((state) => select(state.settings));

export const getSettings = (): Settings => useSettingsFile.getState().settings;

/** Without the changes that are still being written. */
export const useSavedSettings = create<SettingsState>(() => useSettingsFile.getState());

/** Shown at once, and written one after another. */
let unsaved: SettingChange[] = [];
let writing: Promise<unknown> = Promise.resolve();
let stopWatching: (() => void) | undefined;

function withChange(target: unknown, [key, ...rest]: unknown[]): unknown {
  if (rest.length === 0) return key;
  const { [String(key)]: old, ...others } = isRecord(target) ? target : {};
  return { ...others, [String(key)]: withChange(old, rest) };
}

function show(saved = useSavedSettings.getState()) {
  useSavedSettings.setState(saved, true);
  const shown = unsaved.filter((change) => change.at(-1) !== null).reduce<unknown>(withChange, saved.settings);
  // Parts that are as before keep their identity, so that nothing which selects them is drawn again.
  useSettingsFile.setState((before) => replaceEqualDeep(before, { ...saved, settings: shown as Settings }), true);
}

/** Rejects if the kernel does, and the old value is then back. */
export function saveSetting(...change: SettingChange): Promise<void> {
  unsaved = [...unsaved, change];
  show();
  const write = async () => {
    let state: SettingsState | undefined;
    try {
      state = await commands.settingsSet(change.slice(0, -1).map(String), change.at(-1) ?? null);
    } finally {
      unsaved = unsaved.filter((other) => other !== change);
      show(state);
    }
  };
  const written = writing.then(write, write);
  writing = written;
  return written;
}

/** `saveSetting`, for a control that has no place of its own to show a failure. */
export const changeSetting = (...change: SettingChange): Promise<void> => saveSetting(...change).catch(toastError);

/** Returns once the settings are known, and follows them from then on. */
export async function keepSettings() {
  show(await commands.settingsGet());
  launched.then(() => {
    stopWatching?.();
    stopWatching = watch(commands.settingsWatch, show);
  });
}
