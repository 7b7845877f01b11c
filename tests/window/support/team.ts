// A team of four on a diamond of tasks, in the project of scene.ts. It reads like real work, since the README shows it.

import { execFileSync } from "node:child_process";
import type { Lab } from "../../journeys/support/programs";
import { cue } from "./model";
import { makeProject } from "./scene";

const GOAL = "Add discount codes to the cart. Split the work among a team, and have it reviewed.";
const PLAN =
  "The architect fixes the interface first. The implementer and the tester then work side by side, each in a worktree, and the reviewer reads the merged result.";

const write = (path: string, content: string) => ({ shell: `printf '%s\\n' '${content}' > ${path}` });
const tell = (to: string, text: string) => ({ tool: "team_message", args: { to, text } });

const QUESTION = "What should an unknown code do: throw, or take nothing off?";
const ANSWER = "Take nothing off. The cart must still add up when a code is mistyped.";
const HINT = "Amounts stay in whole cents. Round once, on the total, and not for each line.";

const TASKS = [
  {
    title: "Design the interface",
    prompt: "Write down how a discount code changes the total, in DESIGN.md.",
    flags: ["--owner", "Architect"],
    steps: [
      write("DESIGN.md", "discount(cents, code) gives the cents to take off."),
      tell("Implementer", HINT),
      { text: "`discount(cents, code)` gives the cents to take off. It is written down in DESIGN.md." },
    ],
  },
  {
    title: "Implement discounts",
    prompt: "Add src/discount.js, as the design describes it.",
    flags: ["--owner", "Implementer", "--needs", "1", "--check", "node --check src/discount.js"],
    steps: [
      write("src/discount.js", "export const discount = (cents, code) => Math.round(cents * (RATES[code] ?? 0);"),
      { text: "Added the function." },
    ],
  },
  {
    title: "Test the edge cases",
    prompt: "Cover unknown, expired and repeated codes.",
    flags: ["--owner", "Tester", "--needs", "1"],
    steps: [tell("Architect", QUESTION), { text: "Writing the cases for expired codes", hold: true }],
  },
  {
    title: "Review the change",
    prompt: "Read the merged work against the design.",
    flags: ["--owner", "Reviewer", "--needs", "2,3"],
    steps: [],
  },
];

const ROLES = ["Architect", "Implementer", "Tester", "Reviewer"];

/** Leaves the team paused. Once resumed, it gets as far as the tester's turn, which stays open. */
export async function buildTeam(lab: Lab, [lead = "", ...harnesses]: string[]) {
  const project = makeProject(lab.facts.root);
  const git = (...args: string[]) => execFileSync("git", args, { cwd: project, env: lab.facts.env });
  git("init", "--quiet", "--initial-branch=main");
  git("config", "user.name", "Test");
  git("config", "user.email", "test@example.invalid");
  git("add", ".");
  git("commit", "--quiet", "--message", "Start the cart");

  await cue(lab, GOAL, { text: PLAN });
  await cue(lab, HINT, { text: "Understood." });
  await cue(lab, QUESTION, tell("Tester", ANSWER), { text: "Answered." });
  for (const { prompt, steps } of TASKS) await cue(lab, prompt, ...steps);
  await cue(
    lab,
    "The checks of task 2 failed",
    write(
      "src/discount.js",
      "const RATES = { WELCOME: 0.1 };\nexport const discount = (cents, code) => Math.round(cents * (RATES[code] ?? 0));",
    ),
    tell("Tester", "discount() is in src/discount.js. Try it with WELCOME, which takes 10% off."),
    { text: "Added `discount()`. It rounds once, and an unknown code takes nothing off." },
  );

  await lab.reins("run", "--harness", lead, "--access", "full", "--cwd", project, GOAL);
  const [{ id }] = JSON.parse(await lab.reins("--json", "session", "list"));
  await lab.reins("session", "rename", id, "Add discount codes to the cart");
  const members = ROLES.flatMap((role, index) => ["--member", `${role}=${role}:${harnesses[index] ?? lead}`]);
  await lab.reins("team", "new", "--session", id, ...members);
  await lab.reins("team", "pause", id);
  for (const { title, prompt, flags } of TASKS) await lab.reins("team", "task", id, prompt, "--title", title, ...flags);
}
