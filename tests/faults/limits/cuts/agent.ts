// The built-in harness: its tools and its turns.

import { appendFileSync, linkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Session } from "../../../../ui/src/kernel/bindings";
import { script } from "../../../journeys/support/programs";
import { sparse } from "../../support/files";
import { configOf, type Rig, write } from "../../support/rig";
import { site } from "../../support/site";
import { HUGE, MB, text, times } from "../limit";
import { tool } from "../sessions";
import { type Cuts, count, ownModel, printing, result, run } from "./model";
import { holding, redirecting } from "./servers";

const PAGE = 26_000;

/** Within one line, and the note that there is more, of a full page. */
function expectPage(given: string, line: number) {
  expect(given.length).toBeGreaterThan(PAGE - line);
  expect(given.length).toBeLessThan(PAGE + 100);
}

/** Plays one step at `ask`, and gives the request that it raises. */
async function raised(rig: Rig, step: object) {
  const config = { ...configOf("reins"), access: "ask" };
  const { id } = await rig.call<Session>("session_create", { cwd: rig.project, config });
  await rig.send(id, script(step));
  await expect.poll(async () => (await rig.page(id)).requests).toHaveLength(1);
  return (await rig.page(id)).requests[0]?.kind;
}

export const AGENT: Cuts = {
  async "a read to 2,000 lines or 26 KB, and a line in it to 4,000 bytes"(rig) {
    const read = (content: string) => result(rig, "read", { path: write(rig.beside("a"), content), limit: 1e9 });
    expect(count(await read("x\n".repeat(5 * MB)), /\tx$/gm)).toBe(2000);
    expectPage(await read(`${text(99)}\n`.repeat(100_000)), 100);
    expect(run(await read("x".repeat(15 * MB)), "x")).toBe(4000);
  },

  async "a search to 500 lines or 26 KB, a line in it to 400 bytes, and its context to 20 lines"(rig) {
    const grep = (content: string, context = 0) => {
      write(join(rig.project, "a"), content);
      return result(rig, "grep", { pattern: "x", context });
    };
    expect(count(await grep("x\n".repeat(5 * MB)), /:x$/gm)).toBe(500);
    expectPage(await grep(`x${text(99)}\n`.repeat(100_000)), 110);
    expect(run(await grep("x".repeat(15 * MB)), "x")).toBe(400);
    expect(count(await grep(`${"y\n".repeat(MB)}x\n${"y\n".repeat(MB)}`, 1e9), /-y$/gm)).toBe(40);
    times(5000, (index) => write(join(rig.project, `${index}.txt`), ""));
    expect(count(await result(rig, "glob", { pattern: "*.txt" }), /\.txt$/gm)).toBe(500);
  },

  async "a file of over 16 MiB to a sentence, in grep and edit"(rig) {
    const [session, path] = [await rig.session(), join(rig.project, "a")];
    for (const size of [16 * MB, 16 * MB + 1, HUGE]) {
      sparse(path, size, "Walrus\n".padEnd(16 * MB, "word\n"));
      // Only a file that the model has read can be edited.
      if (size === 16 * MB) await tool(rig, "read", { path }, session);
      expect(await result(rig, "grep", { pattern: "Walrus" })).toMatch(size > 16 * MB ? /too large/ : /:1:Walrus/);
      const edited = tool(rig, "edit", { path, old_string: "Walrus", new_string: "Seal" }, session);
      await (size > 16 * MB ? expect(edited).rejects.toThrow("16 MiB") : edited);
    }
  },

  async "a command's output to 32 MiB, and to 26 KB of its start and end for the model"(rig) {
    const command = `${printing(50 * MB, "x")}; ${printing(50 * MB, "y")}`;
    const given = await result(rig, "bash", { command });
    expect(run(given, "x") + run(given, "y")).toBe(PAGE);
    expect(given).toMatch(/^x+\n\[\d+ bytes left out\]\ny+/);
    for (const size of [32 * MB - 1, 32 * MB + 1, 300 * MB]) {
      const shown = await tool(rig, "bash", { command: `yes | head -c ${size}` });
      expect(shown?.includes("Output past 32 MiB is not kept")).toBe(size > 32 * MB);
    }
  },

  async "a fetch to 5 MiB, 26 KB at a time"(rig) {
    const url = await site("text/plain", function* () {
      for (;;) yield "x".repeat(MB);
    });
    expect(run(await result(rig, "web_fetch", { url }), "x")).toBe(PAGE);
    const end = await result(rig, "web_fetch", { url, offset: 5 * MB - 100 });
    expect([run(end, "x"), end.includes("first 5 MiB")]).toEqual([100, true]);
  },

  async "the symbol index to 100,000 files of 1 MiB"(rig) {
    for (const size of [MB, MB + 1, HUGE])
      sparse(join(rig.project, `${size}.py`), size, "def walrus(): pass\n#".padEnd(MB + 1, "x"));
    const find = () => result(rig, "symbols", { action: "definition", name: "walrus" });
    expect((await find()).match(/\d+\.py/g)).toEqual([`${MB}.py`]);
    for (let folder = 0; folder < 110; folder++) {
      const first = write(join(rig.project, `${folder}/0.py`), "def seal(): pass\n");
      times(999, (index) => linkSync(first, join(rig.project, `${folder}/${index + 1}.py`)));
    }
    expect(await find()).toContain("Only 100000 files are indexed");
  },

  async "a turn that repeats itself to 5 rounds, or to 25 if the results differ"(rig) {
    const rounds = async (...commands: string[]) => {
      const session = await rig.session();
      const turn = await rig.turn(session, script(...times(40, () => commands.map((shell) => ({ shell }))).flat()));
      return [turn.status, (await rig.texts(session, "tool")).length / commands.length];
    };
    expect(await rounds("echo a")).toEqual(["failed", 5]);
    expect(await rounds("echo a", "echo b", "echo c")).toEqual(["failed", 5]);
    expect(await rounds("date +%N")).toEqual(["failed", 25]);
  },

  async "a fetch to 10 redirects, and to HTML nested 256 deep"(rig) {
    const url = await redirecting("Walrus");
    for (const hops of [10, 11, 1e9]) {
      expect(await result(rig, "web_fetch", { url: `${url}/${hops}` })).toContain(hops > 10 ? "10 times" : "Walrus");
    }
    // The page's own elements and the text count too. A far deeper page ends at the call's time limit instead.
    for (const depth of [250, 257, 10_000]) {
      const page = await site("text/html", () => [`${"<div>".repeat(depth)}Walrus`]);
      expect(await result(rig, "web_fetch", { url: page })).toContain(depth > 256 ? "256" : "Walrus");
    }
  },

  async "the calls that run together to 8"(rig) {
    const pages = await holding();
    const call = (index: number) => {
      const args = JSON.stringify({ url: `${pages.url}/${index}` });
      return { index, id: `c${index}`, type: "function", function: { name: "web_fetch", arguments: args } };
    };
    const replies = [{ tool_calls: times(100, call) }, { content: "Done" }];
    await rig.reins("provider", "role", "main", await ownModel(rig, () => replies.shift() ?? {}));
    const session = await rig.session();
    await rig.send(session, "hello");
    expect(await pages.serve(100, 8)).toBe(8);
    expect((await rig.ended(session)).status).toBe("completed");
  },

  async "a transcript for a summary to 8 parts"(rig) {
    let parts = 0;
    await rig.reins("provider", "role", "small", await ownModel(rig, () => ({ content: `Notes ${++parts}` })));
    appendFileSync(rig.lab.settingsFile, '\n[provider.own.model."m"]\ncontext_window = 2000\n');
    const session = await rig.session();
    await rig.turn(session, text(200_000));
    expect([(await rig.turn(session, "/compact")).status, parts]).toEqual(["completed", 8]);
  },

  async "a request's retries to 20"(rig) {
    const check = (retries: number) =>
      rig.reins("config", "check", write(rig.beside("a.toml"), `[agent]\nretries = ${retries}`));
    await check(20);
    for (const retries of [21, 4e9]) await expect(check(retries)).rejects.toThrow("20");
  },

  async "a model's questions to 4 at once"(rig) {
    const questions = (size: number) => ({ questions: times(size, (index) => ({ question: `${index}?` })) });
    for (const size of [5, 3000]) expect(await result(rig, "question", questions(size))).toContain("1 to 4 questions");
    expect(await raised(rig, { tool: "question", args: questions(4) })).toMatchObject({ questions: { length: 4 } });
  },

  async "what Always offers to four rules of 160 characters"(rig) {
    const offered = async (shell: string) => {
      const request = await raised(rig, { shell });
      return request?.type === "approval" ? (request.rules?.length ?? 0) : request;
    };
    const several = (size: number) => offered(times(size, (index) => `touch f${index}`).join("; "));
    expect([await several(4), await several(5), await several(5000)]).toEqual([4, 0, 0]);
    const long = (size: number) => offered("touch ".padEnd(size - "bash()".length, "f"));
    expect([await long(160), await long(161), await long(100_000)]).toEqual([1, 0, 0]);
  },
};
