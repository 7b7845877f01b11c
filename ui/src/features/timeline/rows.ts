import type { Item, Turn } from "@/kernel";

export type Row =
  | { key: string; type: "item"; item: Item; depth: number; open: boolean; steps: number }
  | { key: string; type: "turn"; turn: Turn };

/** The items that the user has opened or folded. */
export type Toggled = ReadonlyMap<number, boolean>;

/** A subagent shows its work while it runs, and folds away when it is done. */
const openAtFirst = ({ kind, status }: Item) =>
  kind.type === "tool" && kind.call.action === "subagent" && status === "running";

/** The timeline as a flat list: each subagent's items under its call, and each turn's end after its items. */
export function buildRows(items: Item[], turns: Turn[], toggled: Toggled): Row[] {
  const children = new Map<number, Item[]>();
  const roots: Item[] = [];
  for (const item of items) {
    // An item whose parent is on a page not yet loaded stands alone until then.
    ((item.parent !== null && children.get(item.parent)) || roots).push(item);
    children.set(item.id, []);
  }

  const rows: Row[] = [];
  const addItem = (item: Item, depth: number) => {
    const inside = children.get(item.id) ?? [];
    const open = toggled.get(item.id) ?? openAtFirst(item);
    rows.push({ key: `item ${item.id}`, type: "item", item, depth, open, steps: inside.length });
    if (open) for (const child of inside) addItem(child, depth + 1);
  };
  let ended = 0;
  const endTurnsBefore = (number: number) => {
    for (let turn = turns[ended]; turn && turn.number < number; turn = turns[++ended]) {
      rows.push({ key: `turn ${turn.number}`, type: "turn", turn });
    }
  };

  for (const item of roots) {
    endTurnsBefore(item.turn);
    addItem(item, 0);
  }
  endTurnsBefore(Number.POSITIVE_INFINITY);
  return rows;
}
