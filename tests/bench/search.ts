// The first page of a search, as the window asks for it, against ripgrep over the same text in plain files.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { atDesk } from "./support/desk";
import { type Figure, median, withQuartiles } from "./support/figures";

/** As in the search dialog. */
const PAGE = 30;
const ROUNDS = 11;

export const search = () =>
  atDesk(async function* (desk) {
    const { text, short } = desk.history;
    const commit = /Commit (\w{7})/.exec(readFileSync(join(text, `${short}.txt`), "utf8"))?.[1];
    assert(commit, "the short session should name a commit");
    const queries = {
      "a rare word": commit,
      "a common word": "request",
      "two words": "stale snapshot",
      "two Chinese characters": "缓存",
      punctuation: "count(*)",
      "the start of a word": "transac",
    };
    yield* await desk.show(
      async () => [null],
      async (app) => {
        const figures: Figure[] = [];
        for (const [kind, query] of Object.entries(queries)) {
          const times = { reins: [] as number[], ripgrep: [] as number[] };
          for (let round = 0; round < ROUNDS; round++) {
            times.ripgrep.push(await timeRipgrep(query, text));
            const { time, hits } = await app.page.evaluate(timeSearch, query, PAGE);
            assert(query === commit ? hits > 0 : hits === PAGE, `${hits} hits for ${query}`);
            times.reins.push(time);
          }
          figures.push({
            name: `search for ${kind} (${query})`,
            value: median(times.reins) / median(times.ripgrep),
            unit: "×",
            target: ["≤", 0.2],
            basis: `${withQuartiles(times.reins)}, first ${Math.round(times.reins[0] ?? 0)} ms; ripgrep ${withQuartiles(times.ripgrep)}`,
          });
        }
        return figures;
      },
    );
  });

/** Runs in the page. */
async function timeSearch(query: string, limit: number) {
  const start = performance.now();
  const hits = await __TAURI_INTERNALS__.invoke<unknown[]>("session_search", { query, limit });
  return { time: performance.now() - start, hits: hits.length };
}

/** It only names the files, and leaves each at its first match: the least that looks in every session. */
async function timeRipgrep(query: string, folder: string): Promise<number> {
  const script = 'TIMEFORMAT=%3R; time rg --no-config --no-ignore -Fil -- "$0" .';
  const { stderr } = await promisify(execFile)("bash", ["-c", script, query], { cwd: folder });
  return 1000 * Number(stderr);
}
