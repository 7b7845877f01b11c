import type { Action } from "@/lib/actions";

const lists = import.meta.glob<Action[]>("../*/actions.ts", { eager: true, import: "actions" });

/** The features whose actions are wanted most come first, and those of the appearance last. */
const ORDER = ["sidebar", "search", "attention", "panes", "*", "settings", "skins", "appearance"];

const placeOf = (path: string) => ORDER.indexOf(ORDER.find((feature) => path.includes(`/${feature}/`)) ?? "*");

/** Every feature's actions. They are apart from `shortcuts.ts`, so that any feature may import that. */
export const everyAction = Object.entries(lists)
  .toSorted(([a], [b]) => placeOf(a) - placeOf(b))
  .flatMap(([, actions]) => actions);
