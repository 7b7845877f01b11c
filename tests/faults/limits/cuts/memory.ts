// Memory, and how it learns.

import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Distilled, MemoryView } from "../../../../ui/src/kernel/bindings";
import { binary } from "../../../journeys/support/programs";
import { sparse } from "../../support/files";
import { type Rig, write } from "../../support/rig";
import { imported } from "../harnessFiles";
import { HUGE, KB, MB, text, times } from "../limit";
import { type Cuts, heard, ownModel, result, run } from "./model";

const view = (rig: Rig) => rig.call<MemoryView>("memory_read", { cwd: rig.project, query: null });
const compact = (rig: Rig) => rig.json<Distilled>("memory", "compact");
const bullets = (size: number, make: (index: number) => string) =>
  times(size, (index) => `- ${make(index)}\n`).join("");
const rule = (index: number) => `Never commit to branch${index}.`;
/** A session with these prompts, whose turns have not been distilled. */
const prompted = (rig: Rig, prompts: string[]) =>
  imported(
    rig,
    prompts.flatMap((prompt) => [prompt, "Done"]),
  );

/** Runs the hook as Claude Code does. */
function hook(rig: Rig, session_id: string, event: object) {
  const [program = "", ...words] = [...rig.lab.under, binary("reins"), "hook", "claude", "--home", rig.home];
  const input = JSON.stringify({ session_id, cwd: rig.project, ...event });
  execFileSync(program, words, { env: rig.lab.facts.env, input });
}
const submit = (prompt: string) => ({ hook_event_name: "UserPromptSubmit", prompt });
const inside = (folder: string) =>
  (existsSync(folder) ? readdirSync(folder, { recursive: true }) : []).map((name) => join(folder, `${name}`));
const records = (rig: Rig) => inside(join(rig.home, "hook-records"));

/** Gives the small role to a model that answers with this. */
async function smallModel(rig: Rig, answer: () => unknown) {
  await rig.reins("provider", "role", "small", await ownModel(rig, () => ({ content: JSON.stringify(answer()) })));
  await rig.reins("memory", "model", "on");
}

export const MEMORY: Cuts = {
  async "the profile to 1,375 characters or 32 entries, and the notes to 2,200"(rig) {
    const budgets = [
      ["profile", "profile.md", 1375],
      ["note", "notes.md", 2200],
    ] as const;
    for (const [kind, file, most] of budgets) {
      const entry = (index: number) => `${kind} ${index} `.padEnd(55, "x");
      write(join(rig.home, "memory", file), bullets(most / 55 - 1, entry));
      await expect(rig.reins("memory", "add", "--kind", kind, "y".repeat(56))).rejects.toThrow(/1,?375|2,?200/);
      await rig.reins("memory", "add", "--kind", kind, "y".repeat(55));
      write(join(rig.home, "memory", file), bullets(15_000, entry));
      const given = (await view(rig)).given?.match(new RegExp(`${kind} \\d+ x+`, "g"));
      expect(given).toEqual(times(most / 55, entry));
    }
    write(
      join(rig.home, "memory/profile.md"),
      bullets(50_000, (index) => `Likes ${index}`),
    );
    expect((await view(rig)).given?.match(/Likes \d+/g)).toEqual(times(32, (index) => `Likes ${index}`));
  },

  async "a project's index to 4,000 characters, and a long entry in it to 400"(rig) {
    const file = join(`${(await view(rig)).project_folder}`, "decisions.md");
    const entry = (index: number) => `Walrus ${index} `.padEnd(80, "x");
    write(file, bullets(10_000, entry));
    expect((await view(rig)).given?.match(/Walrus \d+ x+/g)).toEqual(times(40, (index) => entry(9960 + index)));
    write(
      file,
      bullets(400, (index) => `${index} `.padEnd(2000, "x")),
    );
    const cut = (await view(rig)).given?.match(/(?<=^- ).*(?=… \(cut; )/gm);
    expect(cut?.map(({ length }) => length)).toEqual(times(4, () => 400));
  },

  async "the copies of a file that cannot be read to those of 16 MB"(rig) {
    for (const size of [16 * MB, 16 * MB + 1, HUGE]) {
      sparse(join(rig.home, "memory/notes.md"), size);
      await view(rig);
    }
    const copies = inside(join(rig.home, "memory/backups")).filter((path) => path.endsWith(".md"));
    expect(copies.map((path) => statSync(path).size)).toEqual([16 * MB]);
  },

  async "a round of distilling to 20 proposals, the inbox to 100, and what was rejected to the last 5,000"(rig) {
    await prompted(rig, times(500, rule));
    for (let round = 0; round < 5; round++) expect(await compact(rig)).toMatchObject({ proposed: 20, more: true });
    expect((await compact(rig)).proposed).toBe(0);
    expect(await result(rig, "memory_propose", { kind: "decision", text: "Use SQLite" })).toContain("100 proposals");
    const { inbox } = await view(rig);
    expect(inbox).toHaveLength(100);

    const path = join(rig.home, "memory/inbox.json");
    const saved = () => JSON.parse(readFileSync(path, "utf8"));
    write(path, JSON.stringify({ ...saved(), rejected: times(20_000, String) }));
    await rig.reins("memory", "reject", `${inbox[0]?.id}`);
    expect([saved().rejected.length, saved().rejected[0]]).toEqual([5000, "15001"]);
  },

  async "what a prompt teaches to three things, and to none past 1,000 characters"(rig) {
    const taught = async (prompt: string) => {
      await prompted(rig, [prompt]);
      return (await compact(rig)).proposed;
    };
    expect(await taught(times(30, rule).join(" "))).toBe(3);
    for (const size of [1000, 1001, 500_000]) {
      expect(await taught(`${rule(size)} ${text(size - rule(size).length - 1)}`), `${size}`).toBe(size > 1000 ? 0 : 1);
    }
  },

  async "what a turn's commands teach to two, each among the five after a failure"(rig) {
    const taught = async (pairs: number, between: number) => {
      const thread = randomUUID();
      const ran = (command: string, more: object) =>
        hook(rig, thread, { tool_name: "Bash", tool_use_id: randomUUID(), tool_input: { command }, ...more });
      const passed = { hook_event_name: "PostToolUse", tool_response: { stdout: "", stderr: "" } };
      hook(rig, thread, submit("hello"));
      for (const program of ["pytest", "ruff", "mypy", "black", "flake8"].slice(0, pairs)) {
        const command = `${program} t${pairs}${between}`;
        ran(command, { hook_event_name: "PostToolUseFailure", error: `Exit code 127\n${program}: command not found` });
        times(between, (index) => ran(`node ${index}.js`, passed));
        ran(`uv run ${command}`, passed);
      }
      return (await compact(rig)).proposed;
    };
    expect([await taught(1, 5), await taught(1, 4), await taught(5, 0)]).toEqual([0, 1, 2]);
  },

  async "what the small model reads to the last 20 turns in 24 KB, of three sessions at a time"(rig) {
    await rig.reins("memory", "model", "on");
    const read = async (length: number) => {
      await prompted(
        rig,
        times(200, (index) => `Walrus ${index} ${text(length)}`),
      );
      await rig.reins("memory", "compact").catch(() => {});
      return heard(rig, "user");
    };
    expect((await read(10)).match(/Walrus \d+/g)).toEqual(times(20, (index) => `Walrus ${index + 180}`));
    const long = await read(50_000);
    expect(long).toContain("Walrus 199");
    expect(long.length).toBeGreaterThan(22_000);
    expect(long.length).toBeLessThanOrEqual(24_000);

    let questions = 0;
    await smallModel(rig, () => {
      questions++;
      return [];
    });
    for (let session = 0; session < 8; session++) await prompted(rig, times(10, String));
    expect([(await compact(rig)).more, questions]).toEqual([true, 3]);
  },

  async "the small model's answer to nothing, past five entries or 300 characters"(rig) {
    let answer: object[] = [];
    await smallModel(rig, () => answer);
    await prompted(rig, times(10, String));
    const answering = (entries: number, length: number) => {
      answer = times(entries, (index) => ({ kind: "decision", text: `${index} ${text(length - 2)}`, why: null }));
      return compact(rig);
    };
    for (const [entries, length] of [
      [6, 300],
      [5, 301],
      [5, 2 * MB],
    ] as const) {
      expect(await answering(entries, length)).toMatchObject({ proposed: 0, model_problem: expect.any(String) });
    }
    expect(await answering(5, 300)).toMatchObject({ proposed: 5, model_problem: null });
  },

  async "a hook's records to 4 KB of a prompt, 1 KB of output, 512 KB of a thread and 200 threads"(rig) {
    hook(rig, "a", submit("x".repeat(MB)));
    const call = { tool_name: "Bash", tool_use_id: "a", tool_input: { command: "make" } };
    hook(rig, "a", { ...call, hook_event_name: "PostToolUseFailure", error: `Exit code 1\n${"y".repeat(MB)}` });
    const [path = ""] = records(rig);
    expect(["x", "y"].map((character) => run(readFileSync(path, "utf8"), character))).toEqual([4000, 1000]);
    times(200, () => hook(rig, "a", submit(text(4000))));
    // The line that passes the limit is the last.
    expect(statSync(path).size).toBeGreaterThanOrEqual(512 * KB);
    expect(statSync(path).size).toBeLessThan(517 * KB);
    times(300, (index) => hook(rig, `t${index}`, submit("hello")));
    expect(records(rig)).toHaveLength(200);
  },
};
