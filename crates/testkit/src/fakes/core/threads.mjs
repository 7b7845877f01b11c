// A conversation, kept on disk as one JSON line for each message.

import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

export class Thread {
  /** `folder` is below the home folder. Nothing is saved until the first message. */
  constructor(folder, id = randomUUID()) {
    this.id = id;
    this.file = join(homedir(), folder, `${id}.jsonl`);
    this.messages = [];
  }

  /** Gives undefined for a thread that was never saved. */
  static load(folder, id) {
    const thread = new Thread(folder, id);
    if (!existsSync(thread.file)) return undefined;
    thread.messages = readFileSync(thread.file, "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    return thread;
  }

  add(message) {
    this.messages.push(message);
    mkdirSync(dirname(this.file), { recursive: true });
    appendFileSync(this.file, `${JSON.stringify(message)}\n`);
  }

  /** Forgets the conversation for as long as the process lives, as a compaction would. */
  compact() {
    this.messages = [{ role: "user", content: "A summary of the conversation so far." }];
  }
}
