// Every `reins` here runs under a cap on memory and processor time. To pass one is to be ended by a signal, which is
// never taken for a refusal.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { BULK } from "./limits/bulk";
import { CUTS } from "./limits/cuts";
import { LONG_WAITS, SPEED } from "./limits/cuts/longWaits";
import { WAITS } from "./limits/cuts/waits";
import { EXPORTS } from "./limits/exports";
import { HARNESS_FILES } from "./limits/harnessFiles";
import { BOMBS, FILES, FINDERS, FLOODS, FOUND, place, READERS } from "./limits/hostile";
import { CAPS, MB } from "./limits/limit";
import { REPLIES } from "./limits/replies";
import { ROOM } from "./limits/room";
import { SESSIONS } from "./limits/sessions";
import { SETUP } from "./limits/setup";
import { TEAMS } from "./limits/teams";
import { WORK } from "./limits/work";
import { findFaketime } from "./support/faketime";
import { test as onSmallDisk } from "./support/mounts";
import { test as base, Refusal, refusal } from "./support/rig";

/** An error must not quote all that it refuses. */
const LONGEST_MESSAGE = 2000;

const TABLES = [SESSIONS, WORK, SETUP, TEAMS, BULK, EXPORTS, HARNESS_FILES, REPLIES];

const test = base.extend<{ capped: undefined }>({
  capped: [
    async ({ rig }, use) => {
      rig.lab.under = CAPS;
      await use(undefined);
    },
    { auto: true },
  ],
});

for (const [page, limits] of TABLES.flatMap((table) => Object.entries(table))) {
  describe(`docs/${page}.md`, () => {
    for (const [what, most, far, says, attempt] of limits) {
      test(`${what}: ${most}`, async ({ rig }) => {
        await attempt(rig, most);
        for (const size of far === null ? [most + 1] : [most + 1, far]) {
          const { code, message, hint } = await refusal(attempt(rig, size));
          expect(code).not.toBe("internal");
          expect(`${message.slice(0, MB)} ${hint}`, `at ${size}`).toMatch(says);
          if (code) expect(message.length, `at ${size}: ${message.slice(0, 80)}`).toBeLessThan(LONGEST_MESSAGE);
        }
      });
    }
  });
}

/** Taking a strange file and refusing it are both right, unless only the cap on memory ended the reading. */
async function ends(work: Promise<unknown>) {
  const said = await work.then(JSON.stringify, (error) => {
    return error instanceof Refusal && error.error.code !== "internal" ? error.message : new Error(`${error}`);
  });
  return (typeof said === "string" && !said.includes("out of memory")) || `${said}`.slice(0, 300);
}

describe("no crash or hang", () => {
  for (const [kind, make] of Object.entries(FILES)) {
    test(`${kind}, given to a command`, async ({ rig }) => {
      for (const [command, [name, use]] of Object.entries(READERS)) {
        // It reads a pipe to its end, so that `<(command)` works.
        if (command === "mcp import" && kind.includes("pipe")) continue;
        expect.soft(await ends(use(rig, place(rig.beside(name), make))), command).toBe(true);
      }
    });

    test(`${kind}, in the place of a file that Reins looks for`, async ({ rig }) => {
      const [settings = "", ...others] = FOUND.map((path) => join(rig.project, path));
      // The settings go last, since nothing runs without the provider that they name.
      for (const paths of [others, [settings]]) {
        for (const path of paths) place(path, make);
        for (const [name, find] of Object.entries(FINDERS)) expect.soft(await ends(find(rig)), name).toBe(true);
        for (const path of paths) rmSync(path);
      }
    });
  }
});

describe("a zip bomb is refused", () => {
  for (const [kind, open] of Object.entries(BOMBS)) {
    test(kind, async ({ rig }) => {
      for (const claimed of [undefined, 100]) expect((await refusal(open(rig, claimed))).code).not.toBe("internal");
    });
  }
});

describe("a flood is survived", () => {
  for (const [kind, flood] of Object.entries(FLOODS)) test(kind, async ({ rig }) => void (await flood(rig)));
});

for (const [topic, cuts] of Object.entries(CUTS)) {
  describe(`what is too long is cut: ${topic}`, () => {
    for (const [kind, check] of Object.entries(cuts)) test(kind, ({ rig }) => check(rig));
  });
}

describe("the free space that is needed", () => {
  for (const [kind, check] of Object.entries(ROOM)) {
    onSmallDisk(kind, ({ rig, mounts }) => {
      rig.lab.under = [...rig.lab.under, ...CAPS];
      return check(rig, mounts);
    });
  }
});

describe.concurrent("a wait ends", () => {
  for (const [kind, check] of Object.entries(WAITS)) test(kind, ({ rig }) => check(rig));
});

describe.concurrent("a long wait ends", () => {
  for (const [kind, check] of Object.entries(LONG_WAITS)) {
    test(kind, ({ rig, skip }) => {
      const library = findFaketime();
      skip(!library, "libfaketime is not installed");
      rig.lab.under = [...CAPS, "env", `LD_PRELOAD=${library}`, `FAKETIME=+0 x${SPEED}`, "NO_FAKE_STAT=1"];
      return check(rig);
    });
  }
});
