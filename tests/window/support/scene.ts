// A small project and three jobs in it. They read like real work, since the README shows them.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export function makeProject(parent: string): string {
  const project = join(parent, "corner-shop");
  mkdirSync(join(project, "src"), { recursive: true });
  writeFileSync(join(project, "package.json"), '{ "name": "corner-shop", "type": "module" }\n');
  writeFileSync(
    join(project, "src/cart.js"),
    "export const total = (lines) => lines.reduce((sum, line) => sum + line.cents * line.count, 0);\n",
  );
  return project;
}

/**
 * Each job has a turn that edits a file, one that is cut short after `soFar`, and the `rest` of that. The last word of
 * `soFar` must be one that nothing else puts in the database.
 */
export const JOBS = [
  {
    harness: "Codex",
    api: "/responses",
    prompt: "Add discount codes to the cart",
    file: "src/discount.js",
    content:
      "const RATES = { WELCOME: 0.1 };\n\nexport const discount = (cents, code) =>\n  Math.round(cents * (RATES[code] ?? 0));\n",
    answer: "I added a discount function. It works in whole cents, and an unknown code takes nothing off.",
    followUp: "How should codes expire?",
    soFar: "Give each code an end date, and compare it with the moment of purchase",
    rest: "Pass the clock in, so that tests can set it:\n\n```js\nconst isLive = (code, now) =>\n  now < code.endsAt;\n```",
  },
  {
    harness: "Claude Code",
    api: "/messages",
    prompt: "Write a test for the cart total",
    file: "src/cart.test.js",
    content:
      'import assert from "node:assert";\nimport { total } from "./cart.js";\n\nconst line = { cents: 250, count: 2 };\nassert.equal(total([line]), 500);\n',
    answer: "The new test checks that a price is multiplied by its count.",
    followUp: "Which edge cases are missing?",
    soFar: "Three matter most. The first is an empty cart, whose total should be 0.00 euros",
    rest: "The other two:\n\n- **A negative count** lowers the total, and should be refused.\n- **A missing price** makes the total `NaN`.",
  },
  {
    harness: "Cline",
    api: "/chat/completions",
    prompt: "Start a README for this project",
    file: "README.md",
    content: "# Corner shop\n\nA shopping cart that counts in cents.\n",
    answer: "The README now names the project and says what it does.",
    followUp: "What else belongs in it?",
    soFar: "A new reader first needs the commands to install it and open the storefront",
    rest: "After those, in this order:\n\n1. A short example of `total`\n2. Why prices are whole cents\n3. The licence",
  },
];
