import { defineStrings } from "@/i18n";

/** For the sidebar and the palette. The page's own words load with it. */
export const labels = defineStrings({
  en: {
    open: "Memory settings",
    review: "Review memory proposals",
    add: "Remember something…",
    compact: "Distil this project’s sessions into memory",
    waiting: "Memory proposals",
  },
  zh: {
    open: "记忆设置",
    review: "查看记忆提议",
    add: "添加记忆…",
    compact: "从此项目的会话中提炼记忆",
    waiting: "记忆提议",
  },
});
