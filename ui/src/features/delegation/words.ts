// What follows `/delegate`: a harness, any flags, and then the task.

import type { Words } from "@/features/composer/content";
import type { HarnessId, HarnessInfo } from "@/kernel";

export const ROUNDS = [1, 2, 3, 5, 10];

export interface Delegation {
  harness: HarnessId | null;
  model: string | null;
  reviewer: HarnessId | null;
  rounds: number;
  task: string;
}

export const BLANK: Delegation = { harness: null, model: null, reviewer: null, rounds: 2, task: "" };

/** It is `clear` if nothing is missing and nothing had to be guessed. What was not understood stays in the task. */
export function readDelegation(
  { text, chips }: Words,
  installed: Pick<HarnessInfo, "id" | "name">[],
): { delegation: Delegation; clear: boolean } {
  const delegation = { ...BLANK };
  let at = /^\s*\S+\s*/.exec(text)?.[0].length ?? 0;

  /** A capsule is one word, whatever spaces it has. */
  function wordAt(start: number) {
    const chip = chips.find((chip) => chip.start === start);
    const named = chip?.source.type === "harness" ? chip.source.harness : null;
    const word = chip && named ? text.slice(start, chip.end) : (/^\S*/.exec(text.slice(start))?.[0] ?? "");
    const name = named ?? word.replace(/^[#＃]/, "").toLowerCase();
    const harness = installed.find((harness) => harness.id === name || harness.name.toLowerCase() === name)?.id ?? null;
    const next = text.length - text.slice(start + word.length).trimStart().length;
    return { word, harness, isCapsule: named !== null, next };
  }

  let guessed = false;
  for (let head = wordAt(at); head.word; head = wordAt(at)) {
    // Some keyboards turn two hyphens into a dash.
    const [flag, name] = /^(?:--|[—–])(reviewer|rounds|model)(?:=|$)/i.exec(head.word) ?? [];
    const value = flag ? wordAt(flag.endsWith("=") ? at + flag.length : head.next) : head;
    const key = name?.toLowerCase();
    if (key === "reviewer" && value.harness) delegation.reviewer = value.harness;
    else if (key === "rounds" && /^([1-9]|10)$/.test(value.word)) delegation.rounds = Number(value.word);
    else if (key === "model" && value.word) delegation.model = value.word;
    else if (!key && head.harness && !delegation.harness) delegation.harness = head.harness;
    else if (!key && head.isCapsule && head.harness && !delegation.reviewer) {
      delegation.reviewer = head.harness;
      guessed = true;
    } else break;
    at = value.next;
  }
  delegation.task = text.slice(at).trim();
  return { delegation, clear: !guessed && delegation.harness !== null && /^(?!--|[—–])./.test(delegation.task) };
}
