// Rules, skills and the repository map.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { RepoMap, RulesView, SkillList } from "../../../../ui/src/kernel/bindings";
import { sparse } from "../../support/files";
import { type Rig, write } from "../../support/rig";
import { theRepository } from "../bulk";
import { HUGE, KB, MB, text, times } from "../limit";
import { type Cuts, count, result, run, told } from "./model";

const rules = (rig: Rig, task?: string) =>
  rig.call<RulesView>("rules_read", { cwd: rig.project, query: task ? { task, mode: null } : null });
const ruleFolders = (rig: Rig) => [join(rig.home, "rules"), join(rig.project, ".reins/rules")];

const discover = (rig: Rig, folder: string) => rig.json<RepoMap>("repos", "discover", rig.beside(folder), "--dry-run");
const npm = (rig: Rig, folder: string, dependencies: object = {}) =>
  write(rig.beside(`${folder}/package.json`), JSON.stringify({ dependencies }, null, 1));
const stops = ({ limits }: Pick<RepoMap, "limits">) => limits.map(({ kind, limit }) => `${kind} ${limit}`);

const skillText = (name: string, description: string) => `---\nname: ${name}\ndescription: ${description}\n---\nBody`;

export const LIBRARY: Cuts = {
  async "a folder of rules to 3 folders deep, 1 MB and 2,000 entries"(rig) {
    for (const folder of ruleFolders(rig)) {
      const read = async () => {
        const { book } = await rules(rig);
        return [book.documents.filter(({ path }) => path?.startsWith(folder)).length, ...stops(book)];
      };
      times(200, (depth) => write(join(folder, "d/".repeat(depth), "a.md"), "A rule."));
      expect(await read()).toEqual([4, "depth 3"]);
      rmSync(folder, { recursive: true });
      times(99, (index) => write(join(folder, `${index}.md`), text(64 * KB)));
      expect(await read()).toEqual([16, "kilobytes 1024"]);
      rmSync(folder, { recursive: true });
      for (const size of [2000, 2001, 20_000]) {
        times(size, (index) => write(join(folder, `${index}`), ""));
        expect(await read()).toEqual(size > 2000 ? [0, "entries 2000"] : [0]);
      }
      rmSync(folder, { recursive: true });
    }
  },

  async "a document's keywords to 100, and a task to 2,000 characters"(rig) {
    write(
      join(rig.home, "rules/big.md"),
      `---\nkeywords: ${times(5000, (index) => `k${index + 1}`).join(", ")}\n---\nA rule.`,
    );
    const outcome = async (task: string) =>
      (await rules(rig, task)).route?.documents.find(({ name }) => name === "big")?.outcome;
    expect([await outcome("k100"), await outcome("k101")]).toEqual(["chosen", "no_match"]);
    const ending = (at: number) => outcome(`${text(at - 3)} k1 ${text(5 * MB)}`);
    expect([await ending(2000), await ending(2001)]).toEqual(["chosen", "no_match"]);
  },

  async "chosen documents to 5 and 5, lines found to 50, and those named to a thread to 20 and 20"(rig) {
    await rig.reins("rules", "defaults", "off");
    for (const folder of ruleFolders(rig))
      times(100, (index) => write(join(folder, `d${index}.md`), "Walrus\n".repeat(500)));
    const { route, search } = await rules(rig, "walrus");
    const chosen = route?.documents.filter(({ outcome }) => outcome === "chosen").map(({ source }) => source);
    expect(chosen?.sort()).toEqual(times(10, (index) => (index < 5 ? "project" : "user")));
    expect(search?.hits).toHaveLength(50);
    const system = await told(rig);
    const named = [/^- d\d+:/gm, /- project\/d\d+:/g, /and 80 more/g].map((pattern) => count(system, pattern));
    expect(named).toEqual([20, 20, 2]);
  },

  async "what a thread is told to 64 KB"(rig) {
    // No part is that long alone. A project's lines grow as they are quoted, and Chinese takes three bytes a character.
    write(join(rig.home, "rules/personal.md"), text(24 * KB));
    write(join(rig.project, ".reins/rules/project.md"), "a\n".repeat(4 * KB));
    for (const folder of ruleFolders(rig)) times(20, (index) => write(join(folder, `d${index}.md`), "长".repeat(160)));
    write(join(rig.home, "memory/notes.md"), `- ${"长".repeat(1100)}\n- ${"短".repeat(1100)}\n`);
    const [, given = ""] = (await told(rig)).match(/needs no reply\.\n\n(.*)\n\(The rest was cut/s) ?? [];
    expect(Buffer.byteLength(given) / KB).toBeCloseTo(64, 2);
  },

  async "a skill's description to 1,024 characters, and the list of skills to 8,000 bytes"(rig) {
    await rig.reins(
      "skill",
      "add",
      write(rig.beside("a/SKILL.md"), skillText("a", "x".repeat(30_000))),
      "--harness",
      "reins",
    );
    const { skills } = await rig.call<SkillList>("skill_list", { cwd: null });
    expect(skills.map(({ description }) => description.length)).toEqual([1024]);
    times(900, (index) =>
      write(join(rig.home, `skills/s${index}/SKILL.md`), skillText(`s${index}`, `Topic${index}. ${text(900)}`)),
    );
    const [, listed = ""] = (await told(rig)).match(/<skills>\n(.*)<\/skills>/s) ?? [];
    expect(listed.length).toBeGreaterThan(7000);
    expect(listed.length, listed.slice(-200)).toBeLessThanOrEqual(8000);
    expect(listed).not.toContain("s899");
    expect(await result(rig, "skill", { name: "topic899" })).toContain("- s899: ");
  },

  async "the search for repositories to 3 folders deep and 20,000 entries"(rig) {
    times(100, (depth) => npm(rig, `deep/${"d/".repeat(depth)}r${depth + 1}`));
    const deep = await discover(rig, "deep");
    expect([...deep.repositories.map(({ name }) => name).sort(), ...stops(deep)]).toEqual([
      "r1",
      "r2",
      "r3",
      "depth 3",
    ]);
    for (const size of [20_000, 20_001, 40_000]) {
      times(size, (index) => write(rig.beside(`wide/${index}`), ""));
      expect(stops(await discover(rig, "wide"))).toEqual(size > 20_000 ? ["entries 20000"] : []);
    }
    // With a manifest it is a repository, so the search for manifests stops there too.
    npm(rig, "wide");
    const { limits } = await discover(rig, ".");
    expect(limits).toContainEqual({ kind: "entries", limit: 20_000, place: rig.beside("") });
    await rig.reins("repos", "add", rig.beside("wide"));
    const verified = await rig.json<RepoMap>("repos", "verify");
    expect(verified.limits).toEqual([{ kind: "entries", limit: 20_000, place: rig.beside("wide") }]);
  },

  async "the search for manifests to 5 folders deep and 200, and a relation's evidence to 5"(rig) {
    const uses = (folder: string, other: string) => {
      npm(rig, `others/${other}`);
      npm(rig, folder, { [other]: `file:${rig.beside(`others/${other}`)}` });
    };
    times(100, (depth) => uses(`deep/${"d/".repeat(depth)}`, `o${depth}`));
    const deep = await discover(rig, "deep");
    expect([...deep.relations.map(({ key }) => key.to).sort(), ...stops(deep)]).toEqual([
      ...times(6, (depth) => `o${depth}`),
      "depth 5",
    ]);
    npm(rig, "wide");
    times(2000, (index) => uses(`wide/${1002 + index}`, { 198: "last", 199: "past" }[index] ?? "common"));
    const wide = await discover(rig, "wide");
    const found = wide.relations.map(({ key, evidence }) => `${key.to} ${evidence.length}`).sort();
    expect([...found, ...stops(wide)]).toEqual(["common 5", "last 1", "manifests 200"]);
  },

  async "a manifest of over 1 MB or 5,000 dependencies to a note"(rig) {
    const path = npm(rig, "a");
    await rig.reins("repos", "add", rig.beside("a"));
    const notes = async () => (await rig.json<RepoMap>("repos", "verify")).findings.map(({ kind }) => kind);
    for (const size of [5000, 5001, 50_000]) {
      npm(rig, "a", Object.fromEntries(times(size, (index) => [`p${index}`, "1"])));
      expect(await notes(), `${size}`).toEqual(size > 5000 ? ["unreadable"] : []);
    }
    for (const size of [MB, MB + 1, HUGE]) {
      sparse(path, size, "{}".padEnd(MB + 1));
      expect(await notes(), `${size}`).toEqual(size > MB ? ["unreadable"] : []);
    }
  },

  async "a thread's neighbours to 10"(rig) {
    const repository = (name: string, path: string) => `[[repository]]\nname = "${name}"\npath = "${path}"\n`;
    const neighbours = times(199, (index) => {
      npm(rig, `n${index}`);
      return `${repository(`n${index}`, rig.beside(`n${index}`))}[[relation]]\nfrom = "a"\nkind = "calls"\nto = "n${index}"\n`;
    });
    write(join(rig.home, "repositories.toml"), repository("a", rig.project) + neighbours.join(""));
    const system = await told(rig);
    expect([count(system, /^- n\d+, at /gm), count(system, /and 189 more/g)]).toEqual([10, 1]);
  },

  async "AGENTS.md files to 32 KB, the nearest first"(rig) {
    write(rig.beside(".git/HEAD"), "");
    sparse(rig.beside("AGENTS.md"), HUGE, "x".repeat(MB));
    write(join(rig.project, "AGENTS.md"), "y".repeat(20 * KB));
    const system = await told(rig);
    expect([run(system, "y"), run(system, "x")]).toEqual([20 * KB, 12 * KB]);
  },

  async "a skill's git download to the size limit, even if the skill itself is small"(rig) {
    const cwd = await theRepository(rig);
    write(join(cwd, "skills/a/SKILL.md"), "---\nname: a\ndescription: A skill.\n---\nBody");
    const addWith = (bytes: number) => {
      // A commit's message is downloaded but not unpacked, so no other limit can refuse it.
      const message = write(rig.beside("message"), randomBytes(bytes).toString("base64"));
      const settings = ["user.name=A", "user.email=a@example.invalid", "core.compression=0"];
      const git = (...words: string[]) => execFileSync("git", words, { cwd, env: rig.lab.facts.env });
      git("add", ".");
      git(...settings.flatMap((setting) => ["-c", setting]), "commit", "--allow-empty", "-qF", message);
      return rig.reins("skill", "add", `file://${cwd}`, "--harness", "reins", "--replace");
    };
    await addWith(MB);
    await expect(addWith(100 * MB)).rejects.toThrow("50 MB");
  },
};
