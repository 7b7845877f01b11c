// What a team gathers over its life.

import { script } from "../../journeys/support/programs";
import { configOf, type Rig } from "../support/rig";
import { type Limits, theSession, upTo } from "./limit";
import { tool } from "./sessions";
import { memberOf, team, theTeam } from "./work";

const usersMessages = upTo((rig, index) =>
  team(rig, { type: "message", to: { type: "member", member: 1 }, text: `Note ${index}`, awaits_reply: false }),
);

/** The user's messages count and are never refused, so the lead sends the last. */
async function messages(rig: Rig, size: number) {
  await usersMessages(rig, 1999);
  await tool(rig, "team_message", { to: "first", text: `Note ${size}` }, await theTeam(rig));
}

async function passingMember(rig: Rig, index: number) {
  if (index === 0) return theTeam(rig);
  const { member } = await team(rig, memberOf(`m${index}`));
  return team(rig, { type: "remove_member", member });
}

async function busyDelegate(rig: Rig) {
  const prompt = script({ text: "Working", hold: true });
  const task = { title: "Work", prompt, needs: [], checks: [], rounds: 2, timeout: 600 };
  const action = { type: "delegate", config: configOf("reins"), task };
  return rig.call("team_act", { session: await theSession(rig), action });
}

export const TEAMS: Limits = {
  teams: [
    ["messages", 2000, null, /2000 messages/, messages],
    ["members, with those removed", 200, null, /200 members/, upTo(passingMember)],
  ],
  delegation: [["delegates at work", 8, null, /8 delegates/, upTo(busyDelegate)]],
};
