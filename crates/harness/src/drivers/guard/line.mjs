// A guard's line to Reins: questions go out on stdout and answers come back on stdin, so no port is involved.

import { existsSync, readFileSync, statSync } from "node:fs";
import { resolve, sep } from "node:path";
import { createInterface } from "node:readline";

const LARGEST_SHOWN = 1 << 20;
const waiting = new Map();
let asked = 0;

/** The first line feed ends whatever the harness was printing. */
export function say(message) {
  process.stdout.write(`\n${JSON.stringify(message)}\n`);
}

/** Gives the `result` of Reins's answer, or nothing if the signal fires first. */
export function ask(method, params, signal) {
  // Not before it is needed: under ACP the harness reads stdin too, and must not miss the handshake.
  if (asked === 0) createInterface({ input: process.stdin }).on("line", hear);
  const id = `reins-guard-${++asked}`;
  return new Promise((answered) => {
    if (signal?.aborted) return answered();
    signal?.addEventListener("abort", () => answered(), { once: true });
    waiting.set(id, answered);
    say({ jsonrpc: "2.0", id, method, params });
  }).finally(() => waiting.delete(id));
}

function hear(line) {
  try {
    const { id, result } = JSON.parse(line);
    waiting.get(id)?.(result);
  } catch {
    // It was meant for the harness.
  }
}

/** What is to go after the system prompt, if anything. */
export function instructions() {
  const file = new URL("./instructions.md", import.meta.url);
  return existsSync(file) ? readFileSync(file, "utf8") : undefined;
}

/** What a write would replace: nothing for a new file, and "" for one that is too big or not in the project. */
export function before(path) {
  try {
    const file = resolve(path);
    const facts = statSync(file);
    const isShown = facts.isFile() && facts.size <= LARGEST_SHOWN && file.startsWith(process.cwd() + sep);
    return isShown ? readFileSync(file, "utf8") : "";
  } catch {
    return undefined;
  }
}
