// Prompts, sessions and a project's files.

import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { FileView, Image, Packet, Paste, Turn } from "../../../ui/src/kernel/bindings";
import { script } from "../../journeys/support/programs";
import { png, sparse } from "../support/files";
import { promptOf, type Rig, write } from "../support/rig";
import { HUGE, KB, type Limits, MB, once, refuseIf, text, theSession, times, upTo } from "./limit";

const hasBadHarness = once((rig) => rig.addBadHarness());

async function newBadSession(rig: Rig) {
  await hasBadHarness(rig);
  return rig.session("bad");
}

const busySession = once(async (rig) => {
  const session = await newBadSession(rig);
  await rig.send(session, "hang");
  return session;
});

const usedSession = once(async (rig) => {
  const session = await newBadSession(rig);
  await rig.turn(session, "hello");
  return session;
});

const enqueue = async (rig: Rig, words: string) =>
  rig.call("queue_change", { session: await busySession(rig), change: { type: "add", prompt: promptOf(words) } });

export const refuseIfFailed = (turn: Turn) =>
  refuseIf(turn.status !== "completed" && (turn.failure?.message ?? turn.status));

const runWithImage = (rig: Rig, path: string) => rig.reins("run", "--harness", "reins", "--image", path, "Look");

async function view(rig: Rig, path: string) {
  const { content } = await rig.call<FileView>("files_read", { cwd: rig.project, path, outside: false });
  refuseIf(content.type === "too_large" && content.type);
  expect(["text", "image"]).toContain(content.type);
}

/** Has the built-in harness call one tool, and gives the output. */
export async function tool(rig: Rig, name: string, args: object, within?: string) {
  const session = within ?? (await rig.session());
  refuseIfFailed(await rig.turn(session, script({ tool: name, args }, { text: "Done" })));
  const call = (await rig.page(session)).items.findLast(({ item }) => item.kind.type === "tool");
  refuseIf(call?.item.status !== "completed" && (call?.text || "There was no call"));
  return call?.text;
}

/** Deletes the file in a turn, and is refused if an undo would not bring it back. */
async function inSnapshot(rig: Rig, path: string) {
  const session = await rig.session();
  await rig.turn(session, script({ shell: `rm ${path}` }, { text: "Done" }));
  const plan = await rig.json<{ restored: string[] }>("undo", session, "--dry-run");
  refuseIf(!plan.restored.includes(path) && plan);
}

export const SESSIONS: Limits = {
  storage: [
    [
      "bytes of a prompt",
      4 * MB,
      40 * MB,
      /over 4 MB/,
      async (rig, size) => refuseIfFailed(await rig.turn(await newBadSession(rig), text(size))),
    ],
    [
      "bytes of a paste",
      4 * MB,
      40 * MB,
      /over 4 MB/,
      (rig, size) => rig.call<Paste>("paste_add", { text: text(size) }),
    ],
    [
      "images of a prompt",
      20,
      20_000,
      /at most 20 images/,
      async (rig, size) => {
        const image = await rig.call<Image>("image_add", { name: "a.png", base64: png(8, 8).toString("base64") });
        const session = await rig.session();
        await rig.call("session_send", { session, prompt: { ...promptOf("Look"), images: times(size, () => image) } });
        refuseIfFailed(await rig.ended(session));
      },
    ],
    [
      "bytes of an image",
      25_000_000,
      HUGE,
      /25 MB/,
      (rig, size) => runWithImage(rig, sparse(rig.beside("a.png"), size, png(8, 8))),
    ],
    [
      "rows of an image 10,000 wide",
      10_000,
      200_000,
      /megapixels/,
      (rig, size) => runWithImage(rig, write(rig.beside("a.png"), png(10_000, size))),
    ],
  ],
  composer: [
    ["prompts in the queue", 50, null, /at most 50 prompts/, upTo((rig) => enqueue(rig, "next"))],
    ["bytes in the queue", MB, 4 * MB, /1 MB of text/, (rig, size) => enqueue(rig, text(size))],
  ],
  sessions: [
    [
      "characters of a search",
      500,
      10 * MB,
      /500/,
      (rig, size) => rig.call("session_search", { query: text(size), limit: 1000 }),
    ],
  ],
  timeline: [
    [
      "characters to find",
      500,
      10 * MB,
      /500/,
      async (rig, size) => rig.call("session_find", { session: await usedSession(rig), text: text(size) }),
    ],
  ],
  usage: [["days", 3660, 4e9, /3660/, (rig, size) => rig.reins("usage", "--days", `${size}`)]],
  packets: [
    [
      "bytes of an edited packet",
      256 * KB,
      HUGE,
      /262144|256 KB/,
      async (rig, size) => {
        const file = size > MB ? sparse(rig.beside("packet"), size) : write(rig.beside("packet"), text(size));
        const session = await newBadSession(rig);
        await rig.turn(session, "hello");
        await rig.reins("handoff", session, "--to", "reins", "--packet", file);
      },
    ],
    [
      "packets kept for later",
      50,
      null,
      /50/,
      upTo(async (rig, index) => {
        const session = await usedSession(rig);
        const packet = await rig.call<Packet>("handoff_preview", {
          session,
          to: "reins",
          mode: "continue",
          account: null,
        });
        await rig.call("checkpoint_keep", {
          session,
          checkpoint: { id: "", to: "reins", model: null, prompt: `${index}`, packet, sent_in: null },
        });
      }),
    ],
  ],
  git: [
    [
      "bytes of a message",
      64 * KB,
      40 * MB,
      /64 KB/,
      async (rig, size) => {
        await tool(rig, "bash", { command: `git init -q && echo ${size} > a` });
        await rig.call("git_run", { session: await theSession(rig), action: { type: "commit", message: text(size) } });
      },
    ],
  ],
  "files-and-terminals": [
    [
      "bytes of a text",
      4 * MB,
      HUGE,
      /too_large/,
      (rig, size) => view(rig, sparse(join(rig.project, "a.txt"), size, text(4 * MB))),
    ],
    [
      "bytes of an image",
      25 * MB,
      HUGE,
      /too_large/,
      (rig, size) => view(rig, sparse(join(rig.project, "a.png"), size, png(8, 8))),
    ],
    [
      "rows of an image 10,000 wide",
      10_000,
      200_000,
      /too_large/,
      (rig, size) => view(rig, write(join(rig.project, "a.png"), png(10_000, size))),
    ],
    [
      "terminals",
      64,
      null,
      /64/,
      upTo((rig) =>
        rig.call("terminal_open", { cwd: rig.project, program: { type: "shell" }, size: { columns: 80, rows: 24 } }),
      ),
    ],
  ],
  snapshots: [
    [
      "bytes of a file",
      50 * MB,
      HUGE,
      /too_large/,
      (rig, size) => {
        sparse(join(rig.project, "big"), size);
        return inSnapshot(rig, "big");
      },
    ],
    [
      "bytes of an ignored file",
      MB - 1,
      HUGE,
      /ignored_large|too_large/,
      (rig, size) => {
        write(join(rig.project, ".gitignore"), "big\n");
        sparse(join(rig.project, "big"), size);
        return inSnapshot(rig, "big");
      },
    ],
    [
      "folders in folders",
      200,
      1500,
      /too_deep/,
      (rig, size) => {
        rmSync(join(rig.project, "d"), { recursive: true, force: true });
        mkdirSync(join(rig.project, "d/".repeat(size)), { recursive: true });
        write(join(rig.project, "d/".repeat(size), "f"), "deep");
        return inSnapshot(rig, `${"d/".repeat(size)}f`);
      },
    ],
  ],
  "agent/tools": [
    [
      "bytes of a file to read",
      16 * MB,
      HUGE,
      /16 MiB/,
      (rig, size) => tool(rig, "read", { path: sparse(rig.beside("a.txt"), size, "line\n".repeat(3 * MB)) }),
    ],
    [
      "bytes of a picture",
      3_750_000,
      15 * MB,
      /3750000/,
      (rig, size) => tool(rig, "read", { path: sparse(rig.beside("a.png"), size, png(8, 8)) }),
    ],
    [
      "pixels a side",
      8000,
      1_000_000,
      /8,?000/,
      (rig, size) => tool(rig, "read", { path: write(rig.beside("a.png"), png(8, size)) }),
    ],
    [
      "bytes of a command line",
      120_000,
      200_000,
      /over 120000 bytes/,
      (rig, size) => tool(rig, "bash", { command: `: ${text(size - 2)}` }),
    ],
    ["seconds of a command", 3600, 1e300, /3600/, (rig, size) => tool(rig, "bash", { command: "true", timeout: size })],
    [
      "jobs",
      16,
      null,
      /16/,
      upTo(async (rig) => {
        const session = await theSession(rig);
        await rig.turn(
          session,
          script({ tool: "bash", args: { command: "sleep 600", background: true } }, { text: "Done" }),
        );
        const call = (await rig.page(session)).items.findLast(({ item }) => item.kind.type === "tool");
        refuseIf(call?.item.status === "failed" && call.text);
      }),
    ],
  ],
  "agent/README": [
    [
      "steps of a todo list",
      100,
      3000,
      /100/,
      async (rig, size) => {
        const session = await rig.session();
        const todos = times(size, (index) => ({ content: `${index}`, status: "pending" }));
        await rig.turn(session, script({ tool: "todo", args: { todos } }, { text: "Done" }));
        refuseIf((await rig.page(session)).items.find(({ item }) => item.status === "failed")?.text);
      },
    ],
  ],
};
