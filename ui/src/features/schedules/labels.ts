import { defineStrings } from "@/i18n";

/** For notifications, and the list of what needs the user. The page's own words load with it. */
export const labels = defineStrings({
  en: {
    halted: "Switched off after three failures in a row",
    group: "Schedules that were switched off",
    dismiss: (name: string) => `Dismiss ${name}`,
  },
  zh: {
    halted: "连续失败三次，已自动关闭",
    group: "已自动关闭的定时任务",
    dismiss: (name) => `不再提示 ${name}`,
  },
});
