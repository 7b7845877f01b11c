import { defineStrings } from "@/i18n";

/** What is needed outside the page. */
export const labels = defineStrings({
  en: {
    automation: "Automation",
    open: (section: string) => `Automation: ${section}`,
    sections: {
      workflows: "Workflows",
      schedules: "Schedules",
      bots: "Chat bots",
      hooks: "Hooks",
      plugins: "Plugins",
      browser: "Browser",
    },
  },
  zh: {
    automation: "自动化",
    open: (section) => `自动化：${section}`,
    sections: {
      workflows: "工作流",
      schedules: "定时任务",
      bots: "聊天机器人",
      hooks: "钩子",
      plugins: "插件",
      browser: "浏览器",
    },
  },
});
