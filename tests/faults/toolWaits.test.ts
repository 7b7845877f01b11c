// A tool that waits must answer before its harness gives up on the call. The harnesses and the clock are real.

import { describe, expect, test } from "vitest";
import { binary, Lab, script } from "../journeys/support/programs";
import { Rig } from "./support/rig";
import { delegating, ENDLESS_TASK } from "./support/stalls";

const SECONDS = { codex: 600, pi: 600, opencode: 240, claude: 110, cline: 25 };

describe.concurrent("a delegate is waited for", () => {
  for (const [harness, seconds] of Object.entries(SECONDS)) {
    test(`by ${harness}, for ${seconds} s`, { timeout: (seconds + 120) * 1000 }, async ({ onTestFinished }) => {
      const rig = new Rig(await Lab.open([harness, "reins"]));
      onTestFinished(() => rig.lab.close());
      const inShell = { shell: `"${binary("reins")}" tool delegate '${JSON.stringify(ENDLESS_TASK)}'` };
      const steps = script(harness === "cline" ? inShell : { tool: "delegate", args: ENDLESS_TASK }, { text: "Done" });
      const session = await rig.session(harness);
      expect((await delegating(rig, session, steps)).status).toBe("completed");

      const call = (await rig.page(session)).items.findLast(({ item }) => item.kind.type === "tool");
      expect(call?.text).toMatch(/still running/i);
      const taken = (Number(call?.item.ended_at) - Number(call?.item.started_at)) / 1000;
      expect(Math.abs(taken - seconds)).toBeLessThan(5);
    });
  }
});
