// A fake Feishu or QQ on loopback, and the people who write in it.

import type { ChildProcess } from "node:child_process";
import { ended, launch } from "./programs";

interface Facts {
  url: string;
  tokenUrl: string;
  appId: string;
  secret: string;
}

/** A message that the service took from the bot. */
export interface Sent {
  chat: string;
  text: string;
  buttons: { label: string; value: string }[];
}

type SentOnTheWire = Omit<Sent, "buttons"> & { buttons: [string, string][] };

const read = ({ chat, text, buttons }: SentOnTheWire): Sent => ({
  chat,
  text,
  buttons: buttons.map(([label, value]) => ({ label, value })),
});

export class FakeChat {
  private constructor(
    private readonly process: ChildProcess,
    readonly url: string,
    readonly tokenUrl: string,
    readonly appId: string,
    readonly secret: string,
  ) {}

  static async start(service: "feishu" | "qq"): Promise<FakeChat> {
    const [process, { url, tokenUrl, appId, secret }] = await launch<Facts>("reins-lab", ["chat", service]);
    return new FakeChat(process, url, tokenUrl, appId, secret);
  }

  /** Writes in a private chat, and waits until the bot has taken the message. */
  async say(chat: string, sender: string, text: string) {
    await this.ask("raise", { act: "private", chat, sender, text });
  }

  async click(chat: string, sender: string, value: string) {
    await this.ask("raise", { act: "click", chat, sender, text: value });
  }

  /** Waits for the oldest message that it has not yet given. */
  async next(): Promise<Sent> {
    return read(await this.ask<SentOnTheWire>("next"));
  }

  /** Passes over messages until one has these words. */
  async until(words: RegExp | string): Promise<Sent> {
    for (;;) {
      const sent = await this.next();
      if (typeof words === "string" ? sent.text.includes(words) : words.test(sent.text)) return sent;
    }
  }

  async sent(): Promise<Sent[]> {
    return (await this.ask<SentOnTheWire[]>("sent")).map(read);
  }

  async close() {
    this.process.stdin?.end();
    await ended(this.process);
  }

  private async ask<T>(what: string, body: object = {}): Promise<T> {
    const headers = { "content-type": "application/json" };
    const response = await fetch(`${this.url}/fake/${what}`, { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`The fake chat waited in vain for the bot (${what}: ${response.status})`);
    return (await response.json()) as T;
  }
}
