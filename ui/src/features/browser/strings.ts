import { defineStrings } from "@/i18n";

export const strings = defineStrings({
  en: {
    tools: "Browser tools",
    toolsHelp: "Every harness can open, read, use and photograph web pages. Each new site asks you first.",
    program: "Browser to use",
    automatic: "Found automatically",
    missing: "None was found. Install Chrome, Edge or Chromium, or give its path.",
    wrongPath: "There is no program at this path. Correct it, or clear it to have one found.",
    noSandbox: "Reins runs as root, so the browser’s own sandbox is off.",
    open: "Open browsers",
    openHelp: "Two can be open at once. Each closes after five idle minutes, and its profile is deleted.",
    none: "No browser is open.",
    untitled: "Untitled session",
    close: "Close",
    closeOf: (title: string) => `Close the browser of ${title}`,
  },
  zh: {
    tools: "浏览器工具",
    toolsHelp: "所有智能体都可以打开、阅读、操作网页并截图。每个新网站都会先征求你的同意。",
    program: "使用的浏览器",
    automatic: "自动查找",
    missing: "未找到浏览器。请安装 Chrome、Edge 或 Chromium，或填写其路径。",
    wrongPath: "此路径下没有程序。请更正，或清空以自动查找。",
    noSandbox: "Reins 正以 root 身份运行，因此浏览器自身的沙箱已关闭。",
    open: "已打开的浏览器",
    openHelp: "最多同时打开两个。闲置五分钟后自动关闭，并删除其配置文件。",
    none: "没有打开的浏览器。",
    untitled: "未命名会话",
    close: "关闭",
    closeOf: (title: string) => `关闭“${title}”的浏览器`,
  },
});
