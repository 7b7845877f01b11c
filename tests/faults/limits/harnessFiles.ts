// The harnesses' own files: conversations to import, and the files that rules are installed in.

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { ImportReport } from "../../../ui/src/kernel/bindings";
import { type Rig, write } from "../support/rig";
import { KB, type Limit, type Limits, MB, once, refuseIf, text } from "./limit";

const inHome = (rig: Rig, path: string) => join(`${rig.lab.facts.env.HOME}`, path);

/** A conversation of Claude Code's, in which the user and the model speak by turns. */
function conversation(rig: Rig, sessionId: string, texts: string[]) {
  const uuid = (index: number) => `${sessionId.slice(0, 24)}${`${index}`.padStart(12, "0")}`;
  return texts.map((text, index) => {
    const role = index % 2 ? "assistant" : "user";
    const message = { id: `m${index}`, role, content: [{ type: "text", text }] };
    const place = { uuid: uuid(index), parentUuid: index ? uuid(index - 1) : null, sessionId, cwd: rig.project };
    return `${JSON.stringify({ type: role, timestamp: "2025-01-01T00:00:00Z", ...place, message })}\n`;
  });
}

export async function imported(rig: Rig, texts: string[]) {
  const id = randomUUID();
  write(inHome(rig, `.claude/projects/a/${id}.jsonl`), conversation(rig, id, texts).join(""));
  const report = await rig.json<ImportReport>("import", "--harness", "claude");
  refuseIf(report.skipped.find(({ path }) => path.includes(id)));
  expect(report.imported).toBe(1);
}

/** The size is that of the file once the rules are in it. */
function ruleFile(harness: string, path: string, most: number): Limit {
  async function install(rig: Rig, own: number) {
    write(inHome(rig, path), `${text(own - 1)}\n`);
    await rig.reins("rules", "install", "--harness", harness);
    const { length } = readFileSync(inHome(rig, path), "utf8");
    await rig.reins("rules", "uninstall", "--harness", harness);
    return length;
  }
  const block = once(async (rig) => {
    write(join(rig.home, "rules/personal.md"), "A rule.");
    return (await install(rig, 100)) - 100;
  });
  return [
    `length of ${harness}'s rule file`,
    most,
    3 * MB,
    new RegExp(`${most}`),
    async (rig, size) => expect(await install(rig, size - (await block(rig)))).toBe(size),
  ];
}

export const HARNESS_FILES: Limits = {
  import: [
    [
      "bytes of a line to import",
      16_000_000,
      400_000_000,
      /line_too_long/,
      (rig, size) => {
        const [, frame = ""] = conversation(rig, randomUUID(), ["Hello", ""]);
        return imported(rig, ["Hello", text(size - Buffer.byteLength(frame))]);
      },
    ],
  ],
  "rules-install": [
    ruleFile("codex", ".codex/AGENTS.md", 32 * KB),
    ruleFile("antigravity", ".gemini/GEMINI.md", 24_000),
    ruleFile("dsh", ".dsh/AGENTS.md", 64 * KB),
    ruleFile("hermes", ".hermes/SOUL.md", 20_000),
    ruleFile("openclaw", ".openclaw/workspace/AGENTS.md", 20_000),
    ruleFile("zcode", ".zcode/AGENTS.md", 100 * KB),
  ],
};
