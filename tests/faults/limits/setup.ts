// Settings, and what the user adds: memory, rules, roles, skills, plugins and skins.

import { rmSync } from "node:fs";
import { join } from "node:path";
import type { MemoryView, Role, RulesView } from "../../../ui/src/kernel/bindings";
import { padded, png, sparse, zip } from "../support/files";
import { type Rig, write } from "../support/rig";
import { type Attempt, HUGE, KB, type Limits, MB, refuseIf, text, times, upTo } from "./limit";

const settings = (rig: Rig, content: string) =>
  rig.reins("config", "check", write(rig.beside("settings.toml"), content));
const provider = (name: string, more = "") =>
  `[provider.${name}]\nprotocol = "openai"\nbase_url = "http://127.0.0.1:1/v1"\n${more}`;

const remember = (rig: Rig, kind: string, words: string) =>
  rig.call("memory_change", {
    cwd: rig.project,
    change: { type: "add", content: { kind, text: words, why: null, when: null, handoff: null, replaces: null } },
  });

const rules = (rig: Rig) => rig.call<RulesView>("rules_read", { cwd: rig.project, query: null });

const ruleFile =
  (path: (rig: Rig) => string): Attempt =>
  async (rig, size) => {
    sparse(path(rig), size, text(Math.min(size, MB)));
    const { personal, project, documents } = (await rules(rig)).book;
    const found = [personal, project, ...documents].find((document) => document?.path === path(rig));
    refuseIf(found ? found.problem : JSON.stringify((await rules(rig)).book.limits));
  };

async function role(rig: Rig, name: string, content: string) {
  await rig.call("role_save", { name, text: content, was: null });
  refuseIf((await rig.call<Role[]>("role_list")).find((role) => role.name === name)?.problem);
}

const skillText = (name = "big") => `---\nname: ${name}\ndescription: A skill.\n---\nBody`;
const skill = (rig: Rig, files: Parameters<typeof zip>[0]) =>
  rig.reins("skill", "add", write(rig.beside("skill.zip"), zip(files)), "--harness", "reins", "--replace");
const many = (count: number, make: (index: number) => [string, string]) => Object.fromEntries(times(count, make));

export const manifest = (more: object = {}) =>
  JSON.stringify({ format: 1, id: "a", name: "A", version: "1.0.0", dark: { colors: { panel: "#16121f" } }, ...more });
const skin = (rig: Rig, files: Parameters<typeof zip>[0]) =>
  rig.reins("skin", "check", write(rig.beside("skin.zip"), zip(files)));
const skinField =
  (field: string): Attempt =>
  (rig, size) =>
    skin(rig, { "skin.json": manifest({ [field]: "a".repeat(size) }) });

function catalog(rig: Rig, count: number, bytes?: number) {
  const skins = times(count, (index) => ({
    ...JSON.parse(manifest({ id: `s${index}` })),
    url: "a.zip",
    sha256: "0".repeat(64),
  }));
  const index = JSON.stringify({ format: 1, name: `${count}-${bytes}`, skins });
  const folder = rig.beside(`catalog-${count}-${bytes}`);
  sparse(join(folder, "index.json"), bytes ?? index.length, index.padEnd(Math.min(bytes ?? 0, 21 * MB)));
  return rig.reins("skin", "catalog", "add", folder);
}

/** `(module (memory (export "memory") 1) (func (export "handle") (param i32)))` */
const MODULE = Buffer.from(
  "0061736d0100000001050160017f00030201000503010001071302066d656d6f727902000668616e646c6500000a040102000b",
  "hex",
);

/** Pads the module with a custom section of zeros, whose length is written in five bytes. */
function moduleOf(path: string, bytes: number) {
  const length = Math.min(bytes - MODULE.length - 6, 2 ** 31 - 1);
  const digits = times(5, (index) => ((length >> (7 * index)) & 127) | (index < 4 ? 128 : 0));
  sparse(path, bytes, Buffer.from([...MODULE, 0, ...digits]));
}

function plugin(rig: Rig, name: string, more = "", bytes = 100) {
  const folder = rig.beside("plugin");
  write(join(folder, "plugin.toml"), `api = 1\nname = "${name}"\nversion = "1"\n${more || part("command", 0)}`);
  moduleOf(join(folder, "plugin.wasm"), bytes);
  return rig.reins("plugin", "add", folder);
}
const part = (kind: string, index: number) => `[[${kind}]]\nname = "n${index}"\ndescription = "Does."\n`;
const pluginLimit =
  (key: string): Attempt =>
  (rig, size) =>
    plugin(rig, `p${size}`, `[limits]\n${key} = ${size}\n${part("command", 0)}`);

const servers = (count: number) =>
  JSON.stringify({ mcpServers: Object.fromEntries(times(count, (index) => [`s${index}`, { command: "true" }])) });

export const SETUP: Limits = {
  settings: [
    [
      "bytes of the file",
      MB,
      HUGE,
      /over 1 MB/,
      (rig, size) => rig.reins("config", "check", sparse(rig.beside("settings.toml"), size, padded("", MB))),
    ],
  ],
  ask: [
    [
      "chat sites",
      20,
      30_000,
      /20/,
      (rig, size) =>
        settings(rig, `chat_sites = ${JSON.stringify(times(size, (index) => `https://s${index}.invalid`))}`),
    ],
  ],
  hooks: [
    [
      "hooks",
      50,
      15_000,
      /50/,
      (rig, size) =>
        settings(rig, times(size, (index) => `[hooks.h${index}]\nevent = "tool_end"\ncommand = "true"\n`).join("")),
    ],
  ],
  "agent/permissions": [
    [
      "bytes of a rule",
      1000,
      900_000,
      /1,?000/,
      (rig, size) => settings(rig, `[permissions]\nallow = ["bash(${"a".repeat(size - 6)})"]`),
    ],
  ],
  "agent/providers": [
    ["characters of a name", 40, 900_000, /40/, (rig, size) => settings(rig, provider("n".repeat(size)))],
    [
      "models",
      200,
      80_000,
      /200/,
      (rig, size) => settings(rig, provider("a", `models = ${JSON.stringify(times(size, (index) => `m${index}`))}`)),
    ],
  ],
  setup: [
    [
      "characters of an account's name",
      40,
      100_000,
      /40/,
      (rig, size) => rig.reins("account", "add", "codex", "n".repeat(size)),
    ],
  ],
  mcp: [
    ["characters of a name", 32, 100_000, /32/, (rig, size) => rig.reins("mcp", "add", "n".repeat(size), "--", "true")],
    [
      "bytes to import",
      MB,
      HUGE,
      /1 MB/,
      (rig, size) =>
        rig.reins("mcp", "import", "--dry-run", sparse(rig.beside("mcp.json"), size, servers(1).padEnd(MB + 1))),
    ],
    [
      "servers to import",
      200,
      30_000,
      /200/,
      (rig, size) => rig.reins("mcp", "import", "--dry-run", write(rig.beside("mcp.json"), servers(size))),
    ],
  ],
  memory: [
    ["entries of the profile", 32, null, /32|full/, upTo((rig, index) => remember(rig, "profile", `Likes ${index}`))],
    ["characters of an entry", 2000, 10 * MB, /2,?000/, (rig, size) => remember(rig, "decision", text(size))],
    [
      "bytes of a file",
      MB,
      HUGE,
      /over 1 MB/,
      async (rig, size) => {
        sparse(join(rig.home, "memory/notes.md"), size, padded("- A note", MB + 1));
        const { findings } = await rig.call<MemoryView>("memory_read", { cwd: null, query: null });
        refuseIf(findings.find((finding) => finding.kind === "broken"));
      },
    ],
  ],
  rules: [
    ["bytes of personal.md", 24 * KB, HUGE, /24 KB/, ruleFile((rig) => join(rig.home, "rules/personal.md"))],
    ["bytes of project.md", 8 * KB, HUGE, /8 KB/, ruleFile((rig) => join(rig.project, ".reins/rules/project.md"))],
    ["bytes of a document", 64 * KB, HUGE, /64 KB/, ruleFile((rig) => join(rig.home, "rules/big.md"))],
    [
      "documents",
      100,
      10_000,
      /documents|entries/,
      async (rig, size) => {
        times(size, (index) => write(join(rig.home, `rules/d${index}.md`), "A rule."));
        refuseIf((await rules(rig)).book.limits[0]);
      },
    ],
  ],
  roles: [
    ["characters of a name", 32, 10 * MB, /32/, (rig, size) => role(rig, "n".repeat(size), "Work.")],
    [
      "characters of a description",
      300,
      16_000,
      /300/,
      (rig, size) => role(rig, `r${size}`, `---\ndescription: ${text(size)}\n---\nWork.`),
    ],
    ["bytes of a file", 16 * KB, 10 * MB, /16 KB/, (rig, size) => role(rig, `r${size}`, `${text(size - 1)}\n`)],
    ["files", 100, null, /100/, upTo((rig, index) => role(rig, `r${index}`, "Work."))],
  ],
  repositories: [
    [
      "characters of a purpose",
      200,
      10 * MB,
      /cut/,
      async (rig, size) => {
        rmSync(join(rig.home, "repositories.toml"), { force: true });
        const map = await rig.call("repos_change", {
          change: { type: "add", path: rig.project, name: "a", purpose: text(size) },
        });
        refuseIf(!JSON.stringify(map).includes(text(size)) && "It was cut");
      },
    ],
    [
      "repositories",
      200,
      null,
      /200/,
      upTo((rig, index) => {
        write(rig.beside(`r${index}/file`), "");
        return rig.call("repos_change", {
          change: { type: "add", path: rig.beside(`r${index}`), name: null, purpose: null },
        });
      }),
    ],
    [
      "bytes of the map",
      MB,
      HUGE,
      /over 1024 KB/,
      (rig, size) => {
        sparse(join(rig.home, "repositories.toml"), size, padded("", MB));
        return rig.reins("repos", "check");
      },
    ],
  ],
  skills: [
    [
      "bytes unpacked",
      50 * MB,
      1000 * MB,
      /50 MB/,
      (rig, size) => skill(rig, { "SKILL.md": skillText(), data: size - skillText().length }),
    ],
    [
      "files",
      10_000,
      60_000,
      /10,?000/,
      (rig, size) => skill(rig, { "SKILL.md": skillText(), ...many(size - 1, (index) => [`f${index}`, ""]) }),
    ],
    [
      "skills",
      500,
      5000,
      /500/,
      (rig, size) =>
        skill(
          rig,
          many(size, (index) => [`s${index}/SKILL.md`, skillText(`s${index}`)]),
        ),
    ],
    [
      "folders in folders",
      32,
      20_000,
      /32/,
      (rig, size) => skill(rig, { "SKILL.md": skillText(), [`${"d/".repeat(size)}f`]: "" }),
    ],
    ["bytes of SKILL.md", MB, 40 * MB, /1 MB/, (rig, size) => skill(rig, { "SKILL.md": padded(skillText(), size) })],
    ["characters of a name", 64, 5000, /64/, (rig, size) => skill(rig, { "SKILL.md": skillText("n".repeat(size)) })],
  ],
  plugins: [
    ["plugins", 32, null, /32/, upTo((rig, index) => plugin(rig, `p${index}`))],
    ["characters of a name", 24, 10_000, /24/, (rig, size) => plugin(rig, "n".repeat(size))],
    [
      "tools",
      16,
      1000,
      /16/,
      (rig, size) => plugin(rig, `p${size}`, times(size, (index) => part("tool", index)).join("")),
    ],
    [
      "commands",
      16,
      1000,
      /16/,
      (rig, size) => plugin(rig, `p${size}`, times(size, (index) => part("command", index)).join("")),
    ],
    ["bytes of a module", 8 * MB, HUGE, /8 MB|8192 KB/, (rig, size) => plugin(rig, `p${size}`, "", size)],
    ["fuel", 1e9, 1e18, /1,?000,?000,?000/, pluginLimit("fuel")],
    ["megabytes of memory", 64, 4e9, /64/, pluginLimit("memory_mb")],
    ["seconds", 20, 4e9, /20/, pluginLimit("seconds")],
  ],
  "skin-format": [
    [
      "bytes of skin.json",
      100_000,
      40 * MB,
      /100 kB/,
      (rig, size) => skin(rig, { "skin.json": manifest().padEnd(size) }),
    ],
    ["characters of an id", 64, 90_000, /64/, skinField("id")],
    ["characters of a name", 80, 90_000, /80/, skinField("name")],
    ["characters of a description", 500, 90_000, /500/, skinField("description")],
    ["characters of an author", 200, 90_000, /200/, skinField("author")],
    ["characters of a credit", 2000, 90_000, /2,?000/, skinField("credit")],
    [
      "tags",
      16,
      10_000,
      /16/,
      (rig, size) => skin(rig, { "skin.json": manifest({ tags: times(size, (index) => `t${index}`) }) }),
    ],
    [
      "characters of a tag",
      40,
      90_000,
      /40/,
      (rig, size) => skin(rig, { "skin.json": manifest({ tags: ["t".repeat(size)] }) }),
    ],
    [
      "bytes unpacked",
      50_000_000,
      1000 * MB,
      /50 MB/,
      (rig, size) => skin(rig, { "skin.json": manifest(), data: size - manifest().length }),
    ],
    [
      "files",
      1000,
      60_000,
      /1,?000/,
      (rig, size) => skin(rig, { "skin.json": manifest(), ...many(size - 1, (index) => [`f${index}`, ""]) }),
    ],
    [
      "rows of a picture 10,000 wide",
      10_000,
      200_000,
      /megapixels/,
      (rig, size) =>
        skin(rig, { "skin.json": manifest({ dark: { background: { image: "a.png" } } }), "a.png": png(10_000, size) }),
    ],
  ],
  skins: [
    ["skins in an index", 1000, 50_000, /1,?000/, (rig, size) => catalog(rig, size)],
    ["bytes of an index", 20_000_000, HUGE, /20 MB/, (rig, size) => catalog(rig, 1, size)],
  ],
};
