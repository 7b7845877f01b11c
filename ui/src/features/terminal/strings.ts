import { defineStrings, plural } from "@/i18n";

export const strings = defineStrings({
  en: {
    input: "Terminal input",
    exited: (code: number) => (code === 0 ? "Exited" : `Exited with code ${code}`),
    killed: "Ended by a signal",
    restart: "Start again",
    close: "Close",
    addSelection: "Add to the prompt",
    addSelectionAction: "Add the terminal’s selection to the prompt",
    chip: (lines: number) => `Terminal, ${plural(lines, "line")}`,
    followLink: (url: string, key: string) => `${url}\n${key}-click to open`,
    lent: (harness: string) =>
      `${harness} has this session until you leave it here. It will remember what you say, but the timeline will not show it.`,
    widerTitle: "Reins cannot stop writes there",
    widerWhy:
      "This session is read-only or in plan mode. In its own interface the harness starts in its strictest mode, but it can write if you agree, or if one of your rules allows it.",
    cancel: "Cancel",
    continue: "Continue anyway",
    signIn: "Sign in",
  },
  zh: {
    input: "终端输入",
    exited: (code: number) => (code === 0 ? "已退出" : `已退出，退出码 ${code}`),
    killed: "已被信号终止",
    restart: "重新启动",
    close: "关闭",
    addSelection: "添加到提示词",
    addSelectionAction: "将终端中选中的内容添加到提示词",
    chip: (lines: number) => `终端，${lines} 行`,
    followLink: (url: string, key: string) => `${url}\n按住 ${key} 并点击以打开`,
    lent: (harness: string) => `在此退出之前，本会话由 ${harness} 接管。它会记住这里的对话，但时间线不会显示。`,
    widerTitle: "Reins 无法在那里阻止写入",
    widerWhy:
      "本会话处于只读或计划模式。智能体会在自己的界面中以最严格的模式启动，但只要你同意或你的规则允许，它仍可写入。",
    cancel: "取消",
    continue: "仍要继续",
    signIn: "登录",
  },
});
