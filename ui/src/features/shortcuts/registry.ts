import type { Action } from "@/lib/actions";

const lists = import.meta.glob<Action[]>("../*/actions.ts", { eager: true, import: "actions" });

/** Every feature's actions. Only the start imports this, so that any feature may import `shortcuts.ts`. */
export const everyAction = Object.values(lists).flat();
