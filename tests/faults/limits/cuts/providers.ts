// What the built-in harness asks of a model when the settings give no figure.

import { json } from "node:stream/consumers";
import { expect } from "vitest";
import { serve } from "../../../journeys/support/site";
import { type Rig, refusal } from "../../support/rig";
import type { Cuts } from "../limit";

interface Asked {
  max_tokens?: number;
  max_completion_tokens?: number;
  thinking?: { budget_tokens?: number };
}

/** Adds a provider that refuses everything, and gives a function that shows what a turn sends it. */
async function provider(rig: Rig, ...flags: string[]) {
  let asked: Asked = {};
  const url = await serve(async (request, response) => {
    if (request.method === "POST") asked = (await json(request)) as Asked;
    response.writeHead(400).end("No");
  });
  rig.lab.facts.env.OWN_KEY = "dummy";
  await rig.reins("provider", "add", "own", "--replace", "--base-url", url, "--key-env", "OWN_KEY", ...flags);
  return async (model: string, ...more: string[]) => {
    asked = {};
    await refusal(rig.reins("run", "--harness", "reins", "--model", `own/${model}`, ...more, "hello"));
    return asked;
  };
}

const CLAUDE = "claude-sonnet-4-5";

export const PROVIDERS: Cuts = {
  async "a reply to 32,000 tokens for Claude and Kimi, and 8,192 for other Messages models"(rig) {
    const messages = await provider(rig, "--protocol", "anthropic", "--model", CLAUDE, "--model", "m");
    expect([(await messages(CLAUDE)).max_tokens, (await messages("m")).max_tokens]).toEqual([32_000, 8192]);
    const kimi = await (await provider(rig, "--preset", "moonshot", "--model", "kimi-k2"))("kimi-k2");
    expect(kimi.max_tokens ?? kimi.max_completion_tokens).toBe(32_000);
  },

  async "thinking to 2,048, 8,192 or 24,000 tokens, and three quarters of the reply"(rig) {
    const ask = await provider(rig, "--protocol", "anthropic", "--model", CLAUDE, "--model", "m");
    const budgets = [];
    for (const model of [CLAUDE, "m"]) {
      for (const effort of ["low", "medium", "high"]) {
        budgets.push((await ask(model, "--effort", effort)).thinking?.budget_tokens);
      }
    }
    expect(budgets).toEqual([2048, 8192, 24_000, 2048, 6144, 6144]);
  },
};
