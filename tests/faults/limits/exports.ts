// Exports that are written here, and checked by `reins replay`.

import { expect } from "vitest";
import type { Replay } from "../../../ui/src/kernel/bindings";
import { zip } from "../support/files";
import { Refusal, type Rig, write } from "../support/rig";
import { type Limits, MB, refuseIf, times } from "./limit";

type Files = Parameters<typeof zip>[0];

/** Node has no BLAKE3, so every sum is wrong. That is found only once all of a file has been read. */
const SUM = "0".repeat(64);
const WRONG_SUM = /\bsum\b/;

const manifest = (sessions: number, events: number) =>
  JSON.stringify({
    format: "reins-session",
    version: 1,
    redacted: true,
    sessions: times(sessions, (index) => ({
      id: `s${index}`,
      parent: index ? "s0" : null,
      harness: "codex",
      file: `sessions/${index + 1}.jsonl`,
      events,
      blake3: SUM,
    })),
  });

/** An event of a kind that a newer Reins might write. */
const line = (value: unknown) => `${JSON.stringify({ seq: 1, at: 0, version: 1, event: { type: "new", value } })}\n`;

const exported = (log: string, more: Files = {}) => ({
  "manifest.json": manifest(1, 1),
  "sessions/1.jsonl": log,
  ...more,
});

/** A problem makes it exit with 1, and the report is printed all the same. */
async function replay(rig: Rig, files: Files): Promise<Replay> {
  const printed = await rig.reins("replay", write(rig.beside("a.zip"), zip(files))).catch((error) => {
    if (error instanceof Refusal && error.printed) return error.printed;
    throw error;
  });
  return JSON.parse(printed);
}

async function read(rig: Rig, files: Files, events = 1) {
  const report = await replay(rig, files);
  refuseIf(report.problems.find(({ message }) => !WRONG_SUM.test(message)));
  expect(report.unknown_events).toBe(events);
  return report;
}

const named = <T>(count: number, name: (index: number) => string, content: T) =>
  Object.fromEntries(times(count, (index) => [name(index), content]));

export const EXPORTS: Limits = {
  export: [
    [
      "files in a zip",
      500_000,
      1_000_000,
      /500000 files/,
      (rig, size) => read(rig, exported(line(0), named(size - 2, String, ""))),
    ],
    [
      "sessions in a zip",
      10_000,
      40_000,
      /10000 sessions/,
      (rig, size) => {
        const logs = named(size, (index) => `sessions/${index + 1}.jsonl`, line(0));
        return read(rig, { "manifest.json": manifest(size, 1), ...logs }, size);
      },
    ],
    [
      "bytes of a line",
      80_000_000,
      400_000_000,
      /80 MB/,
      (rig, size) => read(rig, exported(line("x".repeat(size - line("").length)))),
    ],
    [
      "values of a line",
      1_000_000,
      30_000_000,
      /values/,
      // The line's own fields are six.
      (rig, size) => read(rig, exported(line(new Array(size - 6).fill(0)))),
    ],
    [
      "bytes of a blob",
      256 * MB,
      1024 * MB,
      /256 MiB/,
      async (rig, size) => {
        const { problems } = await read(rig, exported(line({ id: SUM, bytes: size }), { [`blobs/${SUM}`]: size }));
        expect(problems.map(({ file }) => file)).toContain(`blobs/${SUM}`);
      },
    ],
  ],
};
