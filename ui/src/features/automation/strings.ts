import type { AutomationId } from "@/features/settings/page";
import { defineStrings } from "@/i18n";

/** The sentence under each section's title. The search reads it too. */
export const strings = defineStrings({
  en: {
    workflows: "Prompts, commands, gates, reviews and pauses, carried out in the order that a file gives.",
    schedules: "A prompt or a workflow that runs daily, at an interval or by a cron expression.",
    bots: "Talk to a session, and answer its approvals, from Feishu, Lark or QQ.",
    hooks: "Your own commands, run as a session goes. They can add context or refuse.",
    plugins: "WebAssembly modules that add tools and commands, with only the permissions that you approve.",
    browser: "Lets any harness open, read and operate web pages in Chrome, Edge or Chromium.",
  } satisfies Record<AutomationId, string>,
  zh: {
    workflows: "按文件规定的顺序执行提示词、命令、门禁、评审和暂停。",
    schedules: "每天、按间隔或按 cron 表达式运行提示词或工作流。",
    bots: "在飞书、Lark 或 QQ 中与会话对话，并处理它的审批。",
    hooks: "在会话过程中运行你自己的命令，可以补充上下文或拒绝操作。",
    plugins: "用 WebAssembly 模块添加工具和命令，只拥有你批准的权限。",
    browser: "让任何智能体在 Chrome、Edge 或 Chromium 中打开、读取和操作网页。",
  },
});
