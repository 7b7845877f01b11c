// Searches, references, the bridge, chat and imports.

import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type {
  FindHit,
  ImportReport,
  OutlineEntry,
  Reference,
  Replay,
  SearchHit,
  Session,
} from "../../../../ui/src/kernel/bindings";
import { binary, script } from "../../../journeys/support/programs";
import { addAgent, addListingAgent, played } from "../../support/agent";
import { zip } from "../../support/files";
import { promptOf, type Rig, refusal, write } from "../../support/rig";
import { imported } from "../harnessFiles";
import { type Cuts, KB, MB, text, times } from "../limit";
import { refuseIfFailed, tool } from "../sessions";

export const onlySession = async (rig: Rig) => `${(await rig.json<Session[]>("session", "list"))[0]?.id}`;

/** A session in which the user and the model said these by turns. It goes on with the built-in harness. */
export async function sessionOf(rig: Rig, texts: string[]) {
  await imported(rig, texts);
  return onlySession(rig);
}

export const count = (within: string | undefined, pattern: RegExp) => within?.match(pattern)?.length ?? 0;

const history = (rig: Rig, name: string) => join(`${rig.lab.facts.env.HOME}`, `.claude/projects/a/${name}.jsonl`);

/** Writes one of Claude Code's files. Each record is the user's, unless it says otherwise. */
function transcript(rig: Rig, name: string, records: { content: unknown; type?: string; toolUseResult?: object }[]) {
  const lines = records.map(({ content, type = "user", ...more }, index) => {
    const place = { uuid: `${name}-${index}`, parentUuid: index ? `${name}-${index - 1}` : null, cwd: rig.project };
    const message = { id: `${name}-${index}`, role: type, content };
    return `${JSON.stringify({ type, timestamp: "2025-01-01T00:00:00Z", ...place, message, ...more })}\n`;
  });
  return write(history(rig, name), lines.join(""));
}

const callOf = (id: string, name: string, content: string, toolUseResult = {}) => [
  { type: "assistant", content: [{ type: "tool_use", id, name, input: { command: "make", description: "Work" } }] },
  { content: [{ type: "tool_result", tool_use_id: id, content }], toolUseResult },
];

const importAll = (rig: Rig) => rig.json<ImportReport>("import", "--harness", "claude");

const search = (rig: Rig, query: string) => rig.call<SearchHit[]>("session_search", { query, limit: 4e9 });

function chat(rig: Rig, input: string) {
  const options = { env: rig.lab.facts.env, cwd: rig.project, input, encoding: "utf8", maxBuffer: 64 * MB } as const;
  return spawnSync("env", [...rig.lab.under, binary("reins"), "chat", "--harness", "reins"], options);
}

export const SESSIONS: Cuts = {
  async "the minimap to 1,000 prompts, and a find to 10,000 items"(rig) {
    const session = await sessionOf(
      rig,
      times(10_002, (index) => `Walrus ${index}`),
    );
    const outline = await rig.call<OutlineEntry[]>("session_outline", { session, limit: 4e9 });
    expect([outline.length, outline.at(-1)?.title]).toEqual([1000, "Walrus 10000"]);
    expect((await rig.call<FindHit[]>("session_find", { session, text: "walrus" })).length).toBe(10_000);
  },

  async "the bridge's page to about 12 KB, and its search to 15 matches"(rig) {
    const session = await rig.session();
    for (let turn = 0; turn < 20; turn++) await rig.turn(session, script({ text: `Walrus ${text(100 * KB)}` }));
    const page = `${await tool(rig, "list_session_messages", { cursor: "from:1" }, session)}`;
    expect(page).toMatch(/Walrus.*item:\d+.*from:\d+/s);
    expect(Buffer.byteLength(page)).toBeLessThan(13 * KB);
    const found = await tool(rig, "search_sessions", { query: "walrus" }, session);
    expect(found?.match(/Walrus word/g)).toHaveLength(15);
  },

  async "a message on the bridge's page to 4 KB, and a tool call to 500 bytes"(rig) {
    const session = await rig.session();
    // The page names the session, so its title must hold neither sign.
    await rig.call("session_rename", { session, title: "Long" });
    await rig.turn(
      session,
      script({ shell: "yes § | head -n 9000 | tr -d '\\n'" }, { text: "¶".repeat(100), repeat: 900 }),
    );
    const page = await tool(rig, "list_session_messages", { cursor: "from:2" }, session);
    // Each of the two signs takes two bytes, and a call's command counts too.
    expect(count(page, /¶/g)).toBe(2 * KB);
    expect(count(page, /§/g)).toBeGreaterThan(200);
    expect(count(page, /§/g)).toBeLessThanOrEqual(250);
  },

  async "a request to the bridge to 1 MB"(rig) {
    const session = await played(
      rig,
      `const { REINS_BRIDGE_URL, REINS_BRIDGE_TOKEN } = process.env;
      const headers = { authorization: "Bearer " + REINS_BRIDGE_TOKEN, "content-type": "application/json" };
      for (const size of [${MB}, ${MB + 1}, ${200 * MB}, 100]) {
        const body = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'.padEnd(size);
        await say(await fetch(REINS_BRIDGE_URL, { method: "POST", headers, body }).then(({ status }) => status + " ", () => "closed "));
      }`,
    );
    expect((await rig.texts(session, "message")).join("")).toMatch(/^200 413 (413|closed) 200/);
  },

  async "a search to 1,000 hits, and the sessions that # and chat list to 20"(rig) {
    for (const index of times(1500, Number)) transcript(rig, `s${index}`, [{ content: `Walrus ${index}` }]);
    expect((await importAll(rig)).imported).toBe(1500);
    expect(await search(rig, "walrus")).toHaveLength(1000);
    expect(await rig.call<Reference[]>("reference_find", { query: "", except: null })).toHaveLength(20);
    const { stdout, stderr } = chat(rig, "/sessions\n");
    expect(count(stdout + stderr, /Walrus/g)).toBe(20);
  },

  async "a prompt's references to 8, and each to about 12 KB"(rig) {
    const reply = { type: "assistant", content: [{ type: "text", text: "§".repeat(500) }] };
    for (const index of times(40, Number)) {
      transcript(rig, `s${index}`, times(100, () => [{ content: "Go on" }, reply]).flat());
    }
    await importAll(rig);
    const others = await rig.call<Session[]>("session_list", { shelf: "current", cwd: null, before: null, limit: 40 });
    const session = await rig.session();
    const refer = (size: number) => {
      const chips = others
        .slice(0, size)
        .map(({ id }, start) => ({ start, end: start + 1, label: "A", source: { type: "session", session: id } }));
      return rig.call("session_send", { session, prompt: { ...promptOf("#".repeat(size)), chips } });
    };
    for (const size of [9, 40]) expect((await refusal(refer(size))).message).toContain("at most 8 sessions");
    await refer(8);
    refuseIfFailed(await rig.ended(session));
    const bytesOfEach = (2 * count(await rig.lastRequest(), /§/g)) / 8;
    expect(bytesOfEach).toBeGreaterThan(9 * KB);
    expect(bytesOfEach).toBeLessThanOrEqual(12 * KB);
  },

  async "a line piped to chat to 4 MB"(rig) {
    expect(chat(rig, `${text(4 * MB)}\n`)).toMatchObject({ status: 0 });
    for (const size of [4 * MB + 1, 400 * MB]) {
      expect(chat(rig, `${text(size)}\n`)).toMatchObject({ status: 1, stderr: expect.stringContaining("4 MB") });
    }
  },

  async "an import's skipped files to 200"(rig) {
    for (const index of times(1000, Number))
      appendFileSync(transcript(rig, `s${index}`, [{ content: "Hello" }]), "Not JSON\n");
    const { skipped, more_skipped } = await importAll(rig);
    expect([skipped.length, more_skipped]).toEqual([200, 800]);
  },

  async "an imported turn to 4 MB"(rig) {
    const reply = { type: "assistant", content: [{ type: "text", text: text(MB + 1) }] };
    transcript(rig, "long", [{ content: "Hello" }, ...times(40, () => reply)]);
    expect((await importAll(rig)).turns).toBe(10);
  },

  async "the search of an imported output of over 16 KB to its last 4 KB"(rig) {
    const whole = `narwhal ${text(16 * KB - 8)}`;
    const long = `${text(MB)} beluga ${text(99)} walrus ${text(4 * KB - 8)}`;
    transcript(rig, "long", [{ content: "Hello" }, ...callOf("a", "Bash", whole), ...callOf("b", "Bash", long)]);
    await importAll(rig);
    for (const [word, hits] of Object.entries({ narwhal: 1, beluga: 0, walrus: 1 })) {
      expect(await search(rig, word), word).toHaveLength(hits);
    }
  },

  async "imported subagents to four deep"(rig) {
    for (const depth of times(20, Number)) {
      transcript(rig, depth ? `top/subagents/agent-a${depth}` : "top", [
        { content: "Hello" },
        { type: "assistant", content: [{ type: "text", text: `${depth}` }] },
        ...callOf(`t${depth}`, "Task", "Done", { agentId: `a${depth + 1}` }),
      ]);
    }
    await importAll(rig);
    expect(await rig.texts(await onlySession(rig), "message")).toEqual(["0", "1", "2", "3", "4"]);
  },

  async "a replay to 10,000 problems"(rig) {
    const session = {
      id: "a",
      parent: null,
      harness: "codex",
      file: "sessions/1.jsonl",
      events: 1,
      blake3: "0".repeat(64),
    };
    const manifest = JSON.stringify({ format: "reins-session", version: 1, redacted: true, sessions: [session] });
    const path = write(
      rig.beside("a.zip"),
      zip({ "manifest.json": manifest, [session.file]: "Not JSON\n".repeat(MB) }),
    );
    const { problems, gave_up }: Replay = JSON.parse(await rig.reins("replay", path).catch(({ printed }) => printed));
    expect([problems.length, gave_up]).toEqual([10_000, true]);
  },

  async "an exported text event to 256 KiB"(rig) {
    async function events(size: number) {
      const path = rig.beside(`${size}.zip`);
      await imported(rig, [`${size}`, text(size)]);
      const sessions = await rig.json<Session[]>("session", "list");
      await rig.reins("session", "export", `${sessions.find(({ title }) => title === `${size}`)?.id}`, "-o", path);
      return (await rig.json<Replay>("replay", path)).events;
    }
    const whole = await events(255 * KB);
    expect(await events(257 * KB)).toBe(whole + 1);
    expect(await events(10 * MB - 100 * KB)).toBe(whole + 39);
  },

  async "the search of an imported diff of over 16 KB to its first 4 KB"(rig) {
    const written = (id: string, content: string) => {
      const input = { file_path: join(rig.project, id), content };
      const toolUseResult = { type: "create", filePath: input.file_path, content, structuredPatch: [] };
      return [
        { type: "assistant", content: [{ type: "tool_use", id, name: "Write", input }] },
        { content: [{ type: "tool_result", tool_use_id: id, content: "Done" }], toolUseResult },
      ];
    };
    const line = (bytes: number) => `${text(99)}\n`.repeat(bytes / 100);
    const long = `${line(3800)}walrus\n${line(400)}beluga\n${line(MB)}`;
    transcript(rig, "long", [
      { content: "Hello" },
      ...written("a", `${line(15 * KB)}narwhal\n`),
      ...written("b", long),
    ]);
    await importAll(rig);
    for (const [word, hits] of Object.entries({ narwhal: 1, beluga: 0, walrus: 1 })) {
      expect(await search(rig, word), word).toHaveLength(hits);
    }
  },

  async "a find in a diff of over 64 KiB to its start"(rig) {
    const diff = (id: number, bytes: number) =>
      `await call(${id}, { kind: "edit", content: [{ type: "diff", path: "/a", oldText: "",
        newText: "walrus\\n" + "${text(99)}\\n".repeat(${bytes / 100}) + "narwhal\\n" }] });`;
    const session = await played(rig, diff(1, 62 * KB) + diff(2, 64 * KB) + diff(3, 5 * MB));
    const find = async (text: string) => (await rig.call<FindHit[]>("session_find", { session, text })).length;
    expect([await find("walrus"), await find("narwhal")]).toEqual([3, 1]);
  },

  async "an import from a harness that crashes to three failures in a row"(rig) {
    const loads = rig.beside("loads");
    await addListingAgent(rig, 50, `(await import("node:fs")).appendFileSync("${loads}", "x"); process.exit(1)`);
    expect((await rig.json<ImportReport>("import", "--harness", "other")).imported).toBe(0);
    expect(readFileSync(loads, "utf8")).toBe("xxx");
  },

  async "the harnesses that are started ahead to the latest two"(rig) {
    const started = rig.beside("started");
    const note = `(await import("node:fs")).appendFileSync("${started}", process.pid + " ")`;
    await addAgent(rig, "", `async "session/new"() { ${note}; return { sessionId: "a" } }`);
    const pids = () => (existsSync(started) ? readFileSync(started, "utf8").trim().split(" ") : []);
    for (const index of times(6, Number)) {
      await rig.call("session_prepare", { session: await rig.session("other") });
      await expect.poll(pids).toHaveLength(index + 1);
    }
    await expect.poll(() => pids().filter((pid) => existsSync(`/proc/${pid}`))).toEqual(pids().slice(-2));
  },
};
