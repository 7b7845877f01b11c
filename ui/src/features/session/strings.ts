import { defineStrings } from "@/i18n";

export const strings = defineStrings({
  en: {
    newSession: "New session",
    untitled: "Untitled session",
    workflow: "The workflow",
    running: "Running",
    waiting: "Waiting",
    failed: "Failed",
    interrupted: "Interrupted",
    morning: "Good morning",
    afternoon: "Good afternoon",
    evening: "Good evening",
  },
  zh: {
    newSession: "新会话",
    untitled: "未命名会话",
    workflow: "工作流",
    running: "运行中",
    waiting: "等待中",
    failed: "失败",
    interrupted: "已中断",
    morning: "早上好",
    afternoon: "下午好",
    evening: "晚上好",
  },
});
