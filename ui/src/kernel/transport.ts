// The generated bindings import this module in place of Tauri's.

import { isTauri, Channel as TauriChannel, invoke as tauriInvoke } from "@tauri-apps/api/core";
import { Channel, type Transport } from "./channel";
import { socketTransport, takeToken } from "./socket";

export { Channel };

const tauriTransport: Transport = (command, args, channel) =>
  tauriInvoke(command, channel ? { ...args, channel: new TauriChannel(channel.onItem) } : args);

let transport: Transport | undefined;

export function invoke<T>(command: string, { channel, ...args }: Record<string, unknown> = {}): Promise<T> {
  transport ??= isTauri() ? tauriTransport : socketTransport(takeToken());
  return transport(command, args, channel instanceof Channel ? channel : undefined) as Promise<T>;
}
