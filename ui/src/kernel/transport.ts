// The generated bindings import this module in place of Tauri's.

import { isTauri, Channel as TauriChannel, invoke as tauriInvoke } from "@tauri-apps/api/core";
import { Channel, type Transport } from "./channel";
import { socketTransport, takeToken } from "./socket";

export { Channel };

type Answer = [command: string, args: Record<string, unknown>, result: unknown];

/** The window writes these into the page. Each serves once, and only until the launch holds calls back. */
const written = globalThis.document?.getElementById("answers");
let answers: Answer[] = JSON.parse(written?.textContent ?? "[]");
written?.remove();

const tauriTransport: Transport = (command, args, channel) => {
  const answer = answers.find(
    ([name, given]) => name === command && Object.keys(args).every((key) => args[key] === given[key]),
  );
  answers = answers.filter((other) => other !== answer);
  if (answer) return Promise.resolve(answer[2]);
  return tauriInvoke(command, channel ? { ...args, channel: new TauriChannel(channel.onItem) } : args);
};

let transport: Transport | undefined;
let hold: Promise<void> | undefined;

/** Calls wait until then, and go in the order in which they were made. */
export function holdCallsUntil(then: Promise<void>) {
  answers = [];
  hold = then.then(() => {
    hold = undefined;
  });
}

export function invoke<T>(command: string, { channel, ...args }: Record<string, unknown> = {}): Promise<T> {
  if (hold) return hold.then(() => invoke(command, { channel, ...args }));
  transport ??= isTauri() ? tauriTransport : socketTransport(takeToken());
  return transport(command, args, channel instanceof Channel ? channel : undefined) as Promise<T>;
}
