import { defineStrings } from "@/i18n";

export const strings = defineStrings({
  en: {
    docks: { right: "Right panel", bottom: "Terminal panel" },
    toggle: { right: "Show or hide the right panel", bottom: "Show or hide the terminal" },
    hide: { right: "Hide the right panel", bottom: "Hide the terminal" },
    resize: { right: "Resize the right panel", bottom: "Resize the terminal" },
    newTab: "New tab",
    closeTab: "Close tab",
    files: "Files",
    showFiles: "Browse files",
    goToFile: "Go to file",
    newTerminal: "New terminal",
    continueIn: (harness: string) => `Continue in ${harness}’s own interface`,
    continueInHarness: "Continue in the harness’s own interface",
    noProject: "Open a project to see its files and run commands in it.",
  },
  zh: {
    docks: { right: "右侧面板", bottom: "终端面板" },
    toggle: { right: "显示或隐藏右侧面板", bottom: "显示或隐藏终端" },
    hide: { right: "隐藏右侧面板", bottom: "隐藏终端" },
    resize: { right: "调整右侧面板大小", bottom: "调整终端大小" },
    newTab: "新建标签页",
    closeTab: "关闭标签页",
    files: "文件",
    showFiles: "浏览文件",
    goToFile: "转到文件",
    newTerminal: "新建终端",
    continueIn: (harness: string) => `在 ${harness} 自己的界面中继续`,
    continueInHarness: "在智能体自己的界面中继续",
    noProject: "打开一个项目后，即可浏览其文件并运行命令。",
  },
});
