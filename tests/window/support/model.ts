// The lab's scripted model, from outside.

import type { Lab } from "../../journeys/support/programs";

/** Has the model play these steps for a prompt of plain words. */
export async function cue(lab: Lab, prompt: string, ...steps: object[]) {
  const response = await fetch(`${lab.facts.env.MODEL_URL}/cues`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ prompt, steps }),
  });
  if (!response.ok) throw new Error(`The model refused a cue: ${await response.text()}`);
}

interface Message {
  role?: string;
}

/** The newest conversation that was sent to one of the model's APIs, as JSON text for each speaker. */
export async function lastSent(lab: Lab, api: string) {
  const response = await fetch(`${lab.facts.env.MODEL_URL}/requests`);
  const requests = (await response.json()) as { path: string; body: { messages?: Message[]; input?: Message[] } }[];
  const body = requests.findLast(({ path }) => path.endsWith(api))?.body;
  const saidBy = (speaker: string) =>
    JSON.stringify((body?.messages ?? body?.input ?? []).filter(({ role }) => role === speaker));
  return { user: saidBy("user"), assistant: saidBy("assistant") };
}
