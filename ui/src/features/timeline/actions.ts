import { ArrowDownToLine, ArrowUpToLine, ChevronDown, ChevronUp, Copy, Quote, TextSearch } from "lucide-react";
import { contentOf, usePanes } from "@/features/panes/store";
import { defineStrings } from "@/i18n";
import type { Action } from "@/lib/actions";
import { askTimeline, type Errand } from "./reveal";

/** Apart from the timeline's other words, which are not needed at the start. */
const labels = defineStrings({
  en: {
    find: "Find in session",
    start: "Go to the start of the session",
    end: "Go to the latest",
    previous_prompt: "Go to the previous prompt",
    next_prompt: "Go to the next prompt",
    quote: "Quote the selection or the latest reply",
    copy_reply: "Copy the latest reply",
  },
  zh: {
    find: "在会话中查找",
    start: "跳到会话开头",
    end: "跳到最新",
    previous_prompt: "跳到上一条提示词",
    next_prompt: "跳到下一条提示词",
    quote: "引用所选内容或最新回复",
    copy_reply: "复制最新回复",
  },
});

function focusedSession() {
  const panes = usePanes.getState();
  return contentOf(panes, panes.focused).session;
}

const action = (name: keyof typeof labels.en, errand: Errand, more: Pick<Action, "icon" | "keys">): Action => ({
  id: `timeline.${name}`,
  label: (locale) => labels[locale][name],
  enabled: () => focusedSession() !== null,
  run() {
    const session = focusedSession();
    if (session) askTimeline(session, errand);
  },
  ...more,
});

export const actions: Action[] = [
  action("find", { type: "find" }, { icon: TextSearch, keys: "Mod+F" }),
  action("start", { type: "start" }, { icon: ArrowUpToLine }),
  action("end", { type: "end" }, { icon: ArrowDownToLine }),
  action("previous_prompt", { type: "prompt", step: -1 }, { icon: ChevronUp }),
  action("next_prompt", { type: "prompt", step: 1 }, { icon: ChevronDown }),
  action("quote", { type: "quote" }, { icon: Quote }),
  action("copy_reply", { type: "copy" }, { icon: Copy }),
];
