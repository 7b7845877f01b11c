// Plugins, catalogs of skins, and what is kept of logs and stderr.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { SkinCatalog } from "../../../../ui/src/kernel/bindings";
import { png, sparse } from "../../support/files";
import { type Rig, write } from "../../support/rig";
import { HUGE, KB, MB, times } from "../limit";
import { manifest } from "../setup";
import { type Cuts, count, printing, run } from "./model";
import { calling, recursing } from "./modules";
import { holding, redirecting } from "./servers";

async function install(rig: Rig, permissions: string, module: Buffer, plugin = "p", tool = "go") {
  const tables = `[permissions]\n${permissions}\n[[tool]]\nname = "${tool}"\ndescription = "Does."\n`;
  write(rig.beside("plugin/plugin.toml"), `api = 1\nname = "${plugin}"\nversion = "1"\n${tables}`);
  write(rig.beside("plugin/plugin.wasm"), module);
  await rig.reins("plugin", "add", rig.beside("plugin"), "--replace");
  await rig.reins("plugin", "approve", plugin, "--yes");
}

const go = (rig: Rig) => rig.reins("plugin", "run", "p:go", "{}");
const fetching = (url: string, repeats = 1) => calling(JSON.stringify({ call: "fetch", url }), repeats);
const hosts = (url: string) => `hosts = ["${new URL(url).host}"]`;

export const EXTENSIONS: Cuts = {
  async "what a plugin reads to a file of 1 MB, a folder of 5,000 entries and 100 sessions"(rig) {
    const prepare = (call: object) =>
      install(rig, 'read = ["project"]\nsessions = "all"', calling(JSON.stringify(call), 1));
    await prepare({ call: "read_file", path: "a" });
    for (const size of [MB, MB + 1, HUGE]) {
      sparse(join(rig.project, "a"), size, "x".repeat(MB + 1));
      expect(await go(rig)).toMatch(size > MB ? /'error':.*(1 MB|1024 KB)/ : /'text':'xxx/);
    }
    await prepare({ call: "list_folder", path: "many" });
    for (const size of [5000, 5001, 20_000]) {
      times(size, (index) => write(join(rig.project, `many/${index}`), ""));
      expect(await go(rig)).toContain(size > 5000 ? "more than 5000 entries" : "'entries':");
    }
    await prepare({ call: "list_sessions" });
    for (let index = 0; index < 150; index++) await rig.session();
    expect(count(await go(rig), /'session':/g)).toBe(100);
  },

  async "a plugin's requests to 20, a host call to 2 MB, and a tool's name to 43 characters"(rig) {
    const url = await redirecting("Walrus");
    const tried = async (module: Buffer) => {
      await install(rig, hosts(url), module);
      return go(rig).catch(String);
    };
    expect(await tried(fetching(url, 20))).toContain("Walrus");
    for (const size of [21, 900]) expect(await tried(fetching(url, size))).toContain("more than 20 requests");
    const padded = (size: number) => calling(JSON.stringify({ call: "fetch", url }).padEnd(size), 1);
    expect(await tried(padded(2 * MB))).toContain("Walrus");
    for (const size of [2 * MB + 1, 6 * MB]) expect(await tried(padded(size))).toContain("over 2 MB");
    const named = (size: number) => install(rig, "", fetching(url), "p".repeat(size - 32), "n".repeat(24));
    await named(43);
    await expect(named(44)).rejects.toThrow("43 characters");
  },

  async "a plugin to 4 tables, and its stack to 1,000 frames and 1 MB"(rig) {
    const runs = async (tables: number, frames: number, locals: number) => {
      await install(rig, "", recursing(tables, frames, locals));
      return go(rig).then(() => "It ran", String);
    };
    expect([await runs(4, 1000, 1), await runs(0, 120, 1000)]).toEqual(["It ran", "It ran"]);
    for (const tables of [5, 100]) expect(await runs(tables, 2, 1)).toMatch(/tables/);
    for (const frames of [1001, 1e9]) expect(await runs(0, frames, 1)).toContain("too deep");
    // A local takes 8 bytes.
    expect(await runs(0, 140, 1000)).toContain("too deep");
  },

  async "a process to three calls of plugins and one listener at once"(rig) {
    const site = await holding();
    await install(rig, `${hosts(site.url)}\nevents = ["turn_started"]`, fetching(site.url));
    const call = { name: "p:go", arguments: "{}", cwd: rig.project, session: null };
    await rig.connect();
    const calls = Promise.all(times(30, () => rig.call("plugin_run", { call })));
    expect(await site.serve(30, 3)).toBe(3);
    await calls;
    for (let index = 0; index < 5; index++) await rig.turn(await rig.session(), "hello");
    expect(await site.serve(5, 1)).toBe(1);
  },

  async "a catalog's redirects to 5, and its thumbnails to 480 pixels and 100 KB"(rig) {
    const entry = (id: string, picture: Buffer) => ({
      ...JSON.parse(manifest({ id, dark: { background: { image: "a.png" } } })),
      url: "a.zip",
      sha256: "0".repeat(64),
      thumbnails: { "a.png": picture.toString("base64") },
    });
    const skins = [
      ...[480, 481, 1_000_000].map((side) => entry(`side${side}`, png(8, side))),
      ...[100_000, 100_001, 10 * MB].map((bytes) => entry(`bytes${bytes}`, Buffer.concat([png(8, 8)], bytes))),
    ];
    const url = await redirecting(JSON.stringify({ format: 1, name: "A", skins }));
    const add = (hops: number) => rig.call<SkinCatalog>("skin_catalog_add", { location: `${url}/${hops}/index.json` });
    for (const hops of [6, 1e9]) await expect(add(hops)).rejects.toThrow("redirects too often");
    const { skipped } = await add(5);
    expect(skipped.map(({ id }) => id)).toEqual(["side481", "side1000000", "bytes100001", `bytes${10 * MB}`]);
  },

  async "the log bundle to the last 256 KB of seven days"(rig) {
    const lines = `${"Walrus".padEnd(KB - 1, ".")}\n`.repeat(5000);
    times(20, (day) => write(join(rig.home, `logs/2020-01-${10 + day}.log`), lines));
    await rig.reins("diagnostics", "-o", rig.beside("bundle"));
    const days = readFileSync(rig.beside("bundle"), "utf8")
      .split(/^## .*\.log$/m)
      .slice(1);
    expect(days).toHaveLength(7);
    // The line at the cut is dropped, and the last day is today.
    expect(days.slice(0, 6).map((day) => count(day, /Walrus/g))).toEqual(times(6, () => 255));
  },

  async "a harness's stderr to its last 8 KiB"(rig) {
    const loud = write(rig.beside("loud.sh"), `(${printing(100 * MB, "x")}; printf y) >&2; exit 1`);
    await rig.reins("harness", "add", "loud", "--", "sh", loud);
    const stderr = (await rig.turn(await rig.session("loud"), "hello")).failure?.stderr;
    expect([run(stderr, "x"), stderr?.at(-1)]).toEqual([8 * KB - 1, "y"]);
  },
};
