import { defineStrings } from "@/i18n";

export const strings = defineStrings({
  en: {
    search: "Search all sessions",
    results: "Results",
    about: "Finds titles, prompts, replies, commands and their output, in every project.",
    nothing: "Nothing holds all of these words.",
    more: "Show more results",
    tooMany: "Only the newest results are shown. Add a word to narrow them.",
    archived: "Archived",
  },
  zh: {
    search: "搜索所有会话",
    results: "搜索结果",
    about: "在所有项目中查找标题、提示词、回复、命令及其输出。",
    nothing: "没有同时包含这些词的内容。",
    more: "显示更多结果",
    tooMany: "仅显示最新的结果。再加一个词可缩小范围。",
    archived: "已归档",
  },
});
