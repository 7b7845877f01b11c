// Input that has no size to stop at: endless files, pipes with no writer, deep nesting and zips that lie.

import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { script } from "../../journeys/support/programs";
import { countOf, textOf } from "../../journeys/support/workbench";
import { zip } from "../support/files";
import { type Rig, write } from "../support/rig";
import { openWindow } from "../support/window";
import { MB, refuseIf, text } from "./limit";
import { tool } from "./sessions";
import { manifest } from "./setup";

type Use = (rig: Rig, path: string) => Promise<unknown>;

const nested = (open: string, close: string, depth: number) => open.repeat(depth) + close.repeat(depth);

export const FILES: Record<string, (path: string) => unknown> = {
  "a link to /dev/zero": (path) => symlinkSync("/dev/zero", path),
  "a pipe with no writer": (path) => execFileSync("mkfifo", [path]),
  "40,000 nested lists": (path) => write(path, nested("[", "]", 40_000)),
  "40,000 nested TOML lists": (path) => write(path, `a = ${nested("[", "]", 40_000)}`),
  "a TOML key of 40,000 parts": (path) => write(path, `${"a.".repeat(40_000)}a = 1`),
  "10,000 nested JSON objects": (path) => write(path, nested('{"a":', "}", 10_000)),
  "4,000 nested YAML lists": (path) =>
    write(path, `---\nname: a\ndescription: ${nested("[", "]", 4000)}\n---\n${"> ".repeat(3000)}`),
  "YAML that repeats itself 10^12 times": (path) => {
    const level = (index: number) => `a${index + 1}: &a${index + 1} [${`*a${index}, `.repeat(10)}]\n`;
    write(
      path,
      `---\nname: a\na0: &a0 x\n${Array.from({ length: 12 }, (_, index) => level(index)).join("")}description: *a12\n---\n`,
    );
  },
};

export function place(path: string, make: (path: string) => unknown) {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  make(path);
  return path;
}

/** The name of a file, and a command that is given it. */
export const READERS: Record<string, [string, Use]> = {
  "run --image": ["a.png", (rig, path) => rig.reins("run", "--harness", "reins", "--image", path, "Look")],
  "config check": ["a.toml", (rig, path) => rig.reins("config", "check", path)],
  "workflow check": ["a.toml", (rig, path) => rig.reins("workflow", "check", path)],
  replay: ["a.zip", (rig, path) => rig.reins("replay", path)],
  "storage restore": ["a.zip", (rig, path) => rig.reins("storage", "restore", path)],
  "skin add": ["a.zip", (rig, path) => rig.reins("skin", "add", path)],
  "skin check": ["skin/skin.json", (rig, path) => rig.reins("skin", "check", dirname(path))],
  "skin make": ["a.json", (rig, path) => rig.reins("skin", "make", path)],
  "skin catalog add": ["catalog/index.json", (rig, path) => rig.reins("skin", "catalog", "add", dirname(path))],
  "plugin add": ["plugin/plugin.toml", (rig, path) => rig.reins("plugin", "add", dirname(path))],
  "skill add": ["skill/SKILL.md", (rig, path) => rig.reins("skill", "add", path, "--harness", "reins")],
  "mcp import": ["a.json", (rig, path) => rig.reins("mcp", "import", path, "--dry-run")],
};

/** Files that Reins reads unasked, from the project's folder. */
export const FOUND = [
  "../reins/settings.toml",
  "../reins/repositories.toml",
  "../reins/memory/notes.md",
  "../reins/rules/personal.md",
  "../reins/rules/other.md",
  "../reins/roles/other.md",
  "../reins/workflows/other.toml",
  "../reins/schedules/other.json",
  "../home/.agents/skills/a/SKILL.md",
  ".reins/project.toml",
  ".reins/rules/project.md",
  ".reins/workflows/other.toml",
  ".agents/skills/a/SKILL.md",
  ".claude/settings.json",
  ".codex/config.toml",
  ".mcp.json",
  ".gitignore",
  ".ignore",
  "src/.gitignore",
  ".git",
  "opencode.jsonc",
  "AGENTS.md",
  "package.json",
  "Cargo.toml",
  "pnpm-workspace.yaml",
];

/** Between them, they read all of those. */
export const FINDERS: Record<string, (rig: Rig) => Promise<unknown>> = {
  trust: (rig) => rig.reins("project", "trust"),
  run: (rig) =>
    rig.reins(
      "run",
      "--harness",
      "reins",
      "--access",
      "full",
      script({ tool: "grep", args: { pattern: "a" } }, { text: "Done" }),
    ),
  repos: (rig) => rig.reins("repos", "discover", rig.project, "--dry-run"),
  files: (rig) => rig.call("files_find", { cwd: rig.project, query: "a", limit: 10 }),
  skills: (rig) => rig.reins("skill", "list", "--cwd", rig.project),
  workflows: (rig) => rig.reins("workflow", "list"),
  roles: (rig) => rig.reins("team", "roles"),
  schedules: (rig) => rig.reins("cron", "list"),
  mcp: (rig) => rig.reins("mcp", "import", "--dry-run"),
};

const EXPORT = JSON.stringify({
  format: "reins-session",
  version: 1,
  redacted: true,
  sessions: [{ id: "a", parent: null, harness: "codex", file: "sessions/1.jsonl", events: 1, blake3: "0".repeat(64) }],
});

/** Each holds a gigabyte of spaces, and says that it holds `claimed` bytes. */
export const BOMBS: Record<string, (rig: Rig, claimed?: number) => Promise<unknown>> = {
  "a skin": (rig, claimed) => rig.reins("skin", "add", bomb(rig, { "skin.json": manifest() }, "data", claimed)),
  "a skill": (rig, claimed) => rig.reins("skill", "add", bomb(rig, {}, "SKILL.md", claimed)),
  "an export's manifest": (rig, claimed) => rig.reins("replay", bomb(rig, {}, "manifest.json", claimed)),
  "an export's log": (rig, claimed) =>
    rig.reins("replay", bomb(rig, { "manifest.json": EXPORT }, "sessions/1.jsonl", claimed)),
  "a backup's manifest": (rig, claimed) =>
    rig.reins("storage", "restore", bomb(rig, { "reins.db": "" }, "backup.json", claimed)),
};

const bomb = (rig: Rig, files: Record<string, string>, name: string, claimed?: number) =>
  write(rig.beside("bomb.zip"), zip({ ...files, [name]: 1024 * MB }, claimed));

const exportReply = async (rig: Rig, reply: string) => {
  const session = await rig.session();
  await rig.turn(session, script({ text: reply }));
  await rig.reins("session", "export", session, "-o", rig.beside(`${session}.md`));
};

/** Each must work, by cutting what is too long. */
export const FLOODS: Record<string, (rig: Rig) => Promise<unknown>> = {
  "a command prints 300 MB": (rig) => tool(rig, "bash", { command: "yes | head -c 300000000" }),
  "a command prints 300 MB with no line end": (rig) =>
    tool(rig, "bash", { command: "tr '\\0' x < /dev/zero | head -c 300000000" }),
  "grep meets 16 MB in one line": (rig) =>
    tool(rig, "grep", { pattern: "word", path: write(rig.beside("a.txt"), text(16 * MB)) }),
  "a check prints 300 MB": async (rig) => {
    const session = await rig.session();
    await rig.reins("gate", session, "advisory", "--check", "yes | head -c 300000000");
    await rig.reins("verify", session);
  },
  "a workflow's step prints 300 MB": (rig) =>
    rig.reins(
      "workflow",
      "run",
      write(rig.beside("flow.toml"), '[[step]]\nid = "a"\nrun = "yes | head -c 300000000"'),
      "--access",
      "full",
    ),
  "a hook prints without end": async (rig) => {
    await rig.reins("hooks", "add", "loud", "--event", "turn_end", "yes");
    await rig.reins("run", "--harness", "reins", "hello");
  },
  "a harness sends a line of 60 MB, and one of over 64 MiB": async (rig) => {
    await rig.addBadHarness();
    const session = await rig.session("bad");
    await rig.send(session, "oversized");
    const { failure } = await rig.ended(session);
    refuseIf(!failure?.message.includes("64") && "The line was not refused");
    await rig.reins("run", "--harness", "bad", "big");
  },
  "a reply of 50,000 nested quotes is exported": (rig) => exportReply(rig, ">".repeat(50_000)),
  "a reply of 50,000 nested links is exported": (rig) => exportReply(rig, nested("[", "](a)", 50_000)),
  "the window shows replies of 20,000 nested quotes, lists and links": async (rig) => {
    const session = await rig.session();
    for (const start of ["> ", "- ", "[", "*"]) await rig.turn(session, script({ text: `${start.repeat(20_000)}end` }));
    await rig.turn(session, script({ text: "Last" }));
    const ui = await openWindow(rig);
    await textOf(ui.pane().messages.last()).toBe("Last");
    await countOf(ui.page.getByRole("alert")).toBe(0);
  },
  "a command line nested 20,000 deep is judged": async (rig) => {
    await rig.reins(
      "run",
      "--harness",
      "reins",
      "--approve",
      "no",
      script({ shell: nested("$(", ")", 20_000) }, { text: "Done" }),
    );
  },
  "symbols meets code nested 200,000 deep": (rig) => {
    write(join(rig.project, "a.js"), `function a() { return ${nested("[", "]", 200_000)} }`);
    return tool(rig, "symbols", { action: "definition", name: "a" });
  },
};
