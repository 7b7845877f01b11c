// The generated bindings import this module in place of Tauri's.

import { isTauri, Channel as TauriChannel, invoke as tauriInvoke } from "@tauri-apps/api/core";
import { Channel, type Transport } from "./channel";
import { socketTransport, takeToken } from "./socket";

export { Channel };

/** Calls with no arguments that the window made before the page had loaded. Each answer serves once. */
const early = (globalThis as { EARLY_CALLS?: Map<string, Promise<unknown>> }).EARLY_CALLS;

const tauriTransport: Transport = (command, args, channel) => {
  const answer = early?.get(command);
  early?.delete(command);
  return answer ?? tauriInvoke(command, channel ? { ...args, channel: new TauriChannel(channel.onItem) } : args);
};

let transport: Transport | undefined;
let hold: Promise<void> | undefined;

/** Calls wait until then, and go in the order in which they were made. */
export function holdCallsUntil(then: Promise<void>) {
  hold = then.then(() => {
    hold = undefined;
  });
}

export function invoke<T>(command: string, { channel, ...args }: Record<string, unknown> = {}): Promise<T> {
  if (hold) return hold.then(() => invoke(command, { channel, ...args }));
  transport ??= isTauri() ? tauriTransport : socketTransport(takeToken());
  return transport(command, args, channel instanceof Channel ? channel : undefined) as Promise<T>;
}
