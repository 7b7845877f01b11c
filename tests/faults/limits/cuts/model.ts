// What a model is sent, and how to measure it.

import { script } from "../../../journeys/support/programs";
import type { Rig } from "../../support/rig";
import { site } from "../../support/site";
import { refuseIfFailed } from "../sessions";

export type Cuts = Record<string, (rig: Rig) => Promise<void>>;

interface Asked {
  messages: { role: string; content: string | null }[];
  tools?: { function: { name: string } }[];
}

/** Oldest first. */
export async function asked(rig: Rig) {
  const requests = (await (await fetch(`${rig.lab.facts.env.MODEL_URL}/requests`)).json()) as { body: Asked | null }[];
  return requests.flatMap(({ body }) => (body?.messages ? body : []));
}

/** The last message of this role in the latest request. */
export async function heard(rig: Rig, role: "system" | "user" | "tool") {
  return (await asked(rig)).at(-1)?.messages.findLast((message) => message.role === role)?.content ?? "";
}

/** What the model is given of a call, whether or not it failed. */
export async function result(rig: Rig, tool: string, args: object) {
  refuseIfFailed(await rig.turn(await rig.session(), script({ tool, args }, { text: "Done" })));
  return heard(rig, "tool");
}

/** The system prompt of a new thread. */
export async function told(rig: Rig) {
  refuseIfFailed(await rig.turn(await rig.session(), "hello"));
  return heard(rig, "system");
}

/** Adds a provider whose every reply is one delta, and gives its model's name. */
export async function ownModel(rig: Rig, delta: () => object) {
  const url = await site("text/event-stream", () => {
    const choices = [{ index: 0, delta: delta(), finish_reason: "stop" }];
    return [`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`];
  });
  await rig.reins("provider", "add", "own", "--protocol", "openai", "--base-url", url, "--model", "m");
  return "own/m";
}

/** The length of the longest run of a character. */
export const run = (within: string | null | undefined, character: string) =>
  (within?.match(new RegExp(`${character}+`, "g")) ?? []).reduce((most, { length }) => Math.max(most, length), 0);

export const count = (within: string | null | undefined, pattern: RegExp) => within?.match(pattern)?.length ?? 0;

/** A command that prints one character so many times. */
export const printing = (bytes: number, character: string) => `head -c ${bytes} /dev/zero | tr '\\0' ${character}`;
