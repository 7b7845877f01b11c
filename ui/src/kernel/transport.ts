// The generated bindings import this module in place of Tauri's.

import { isTauri, Channel as TauriChannel, invoke as tauriInvoke } from "@tauri-apps/api/core";
import { Channel, type Transport } from "./channel";
import { disconnected } from "./errors";
import { socketTransport, takeToken } from "./socket";

export { Channel };

const tauriTransport: Transport = (command, args, channel) => {
  if (!channel) return tauriInvoke(command, args);
  const receive = (item: unknown) => (item === null ? channel.onBroken(disconnected()) : channel.onItem(item));
  return tauriInvoke(command, { ...args, channel: new TauriChannel(receive) });
};

let transport: Transport | undefined;

export function invoke<T>(command: string, { channel, ...args }: Record<string, unknown> = {}): Promise<T> {
  transport ??= isTauri() ? tauriTransport : socketTransport(takeToken());
  return transport(command, args, channel instanceof Channel ? channel : undefined) as Promise<T>;
}
