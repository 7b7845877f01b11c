// A tool that waits must answer before its harness gives up on the call. The harnesses and the clock are real.

import { describe, expect, test } from "vitest";
import { binary, Lab, script } from "../journeys/support/programs";
import { promptOf, Rig } from "./support/rig";
import { ended } from "./support/stalls";

const SECONDS = { codex: 600, pi: 600, opencode: 240, claude: 110, cline: 25 };

const endless = script({ tool: "bash", args: { command: "sleep infinity", timeout: 3600 } });
const args = { harness: "reins", prompt: endless };
const chips = [{ start: 0, end: 5, label: "reins", source: { type: "harness", harness: "reins" } }];

describe.concurrent("a delegate is waited for", () => {
  for (const [harness, seconds] of Object.entries(SECONDS)) {
    test(`by ${harness}, for ${seconds} s`, { timeout: (seconds + 120) * 1000 }, async ({ onTestFinished }) => {
      const rig = new Rig(await Lab.open([harness, "reins"]));
      onTestFinished(() => rig.lab.close());
      const inShell = { shell: `"${binary("reins")}" tool delegate '${JSON.stringify(args)}'` };
      const steps = script(harness === "cline" ? inShell : { tool: "delegate", args }, { text: "Done" });
      const session = await rig.session(harness);
      await rig.call("session_send", { session, prompt: { ...promptOf(`reins ${steps}`), chips } });
      expect((await ended(rig, session)).status).toBe("completed");

      const call = (await rig.page(session)).items.findLast(({ item }) => item.kind.type === "tool");
      expect(call?.text).toMatch(/still running/i);
      const taken = (Number(call?.item.ended_at) - Number(call?.item.started_at)) / 1000;
      expect(Math.abs(taken - seconds)).toBeLessThan(5);
    });
  }
});
