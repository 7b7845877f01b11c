// What a model's service sends to the built-in harness.

import { expect } from "vitest";
import type { ProviderInfo, ProviderProtocol, Session } from "../../../ui/src/kernel/bindings";
import { configOf, type Rig } from "../support/rig";
import { site } from "../support/site";
import { HUGE, KB, type Limits, MB, text, times } from "./limit";
import { refuseIfFailed } from "./sessions";

const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;
const delta = (delta: object, finish_reason?: string) => event({ choices: [{ index: 0, delta, finish_reason }] });
const END = `${delta({}, "stop")}data: [DONE]\n\n`;

/** A stream of exactly so many bytes, with a word in each event and most of it framing, as from a real service. */
function* words(bytes: number) {
  const word = (id: string) => event({ id, choices: [{ index: 0, delta: { content: "word " } }] });
  const piece = word("x".repeat(200)).repeat(250);
  let left = bytes - END.length;
  for (; left > 2 * piece.length; left -= piece.length) yield piece;
  yield word("x".repeat(left - word("").length)) + END;
}

function* prose(bytes: number) {
  for (let left = bytes; left > 0; left -= 64 * KB) yield delta({ content: text(Math.min(left, 64 * KB)) });
  yield END;
}

function* list(bytes: number) {
  const models = JSON.stringify({ data: [{ id: "listed" }] });
  yield models;
  for (let left = bytes - models.length; left > 0; left -= MB) yield " ".repeat(Math.min(left, MB));
}

/** In the Messages protocol, where each block of text is a part of its own. */
const parts = (count: number) =>
  [
    { type: "message_start", message: {} },
    ...times(count, (index) => [
      { type: "content_block_start", index, content_block: { type: "text", text: "" } },
      { type: "content_block_delta", index, delta: { type: "text_delta", text: "Word" } },
      { type: "content_block_stop", index },
    ]).flat(),
    { type: "message_delta", delta: { stop_reason: "end_turn" } },
    { type: "message_stop" },
  ].map(event);

async function provider(rig: Rig, name: string, protocol: ProviderProtocol, base_url: string) {
  const draft = { name, preset: null, protocol, base_url, key: { source: "none" }, models: ["m"] };
  await rig.call("provider_add", { draft, replace: false });
}

async function reply(rig: Rig, name: string, protocol: ProviderProtocol, body: () => Iterable<string>) {
  await provider(rig, name, protocol, await site("text/event-stream", body));
  const config = { ...configOf("reins"), model: `${name}/m` };
  const { id } = await rig.call<Session>("session_create", { cwd: rig.project, config });
  refuseIfFailed(await rig.turn(id, "hello"));
}

export const REPLIES: Limits = {
  "agent/protocols": [
    [
      "bytes of a reply's stream",
      256 * MB,
      HUGE,
      /256 MB/,
      (rig, size) => reply(rig, `p${size}`, "openai", () => words(size)),
    ],
    [
      "bytes of a reply's text",
      16 * MB,
      HUGE,
      /16 MB of text/,
      (rig, size) => reply(rig, `p${size}`, "openai", () => prose(size)),
    ],
    [
      "parts of a reply",
      1000,
      100_000,
      /1000 parts/,
      (rig, size) => reply(rig, `p${size}`, "anthropic", () => parts(size)),
    ],
    [
      "bytes of a list of models",
      16 * MB,
      HUGE,
      /16 MB/,
      async (rig, size) => {
        await provider(rig, `p${size}`, "openai", await site("application/json", () => list(size)));
        const { models } = await rig.call<ProviderInfo>("provider_discover", { name: `p${size}` });
        expect(JSON.stringify(models)).toContain("listed");
      },
    ],
  ],
};
