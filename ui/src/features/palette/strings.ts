import { defineStrings } from "@/i18n";

export const strings = defineStrings({
  en: {
    palette: "Command palette",
    placeholder: "Type an action, a session or a project",
    searchFor: (words: string) => `Search all sessions for “${words}”`,
  },
  zh: {
    palette: "命令面板",
    placeholder: "输入操作、会话或项目",
    searchFor: (words) => `在所有会话中搜索“${words}”`,
  },
});
