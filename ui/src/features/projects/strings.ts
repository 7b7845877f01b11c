import { defineStrings } from "@/i18n";

export const strings = defineStrings({
  en: {
    project: "Project",
    choose: "Choose a project",
    openFolder: "Open a folder…",
    dialogTitle: "Open a project",
    dialogHelp: "A project is the folder that harnesses work in.",
    path: "Folder path",
    folders: "Folders",
    up: "Parent folder",
    noFolders: "No folders here",
    systemDialog: "Browse…",
    open: "Open",
    cancel: "Cancel",
    trustTitle: (name: string) => `Trust ${name}?`,
    trustHelp:
      "This project’s files name commands that a harness may run without asking. Reins asks again if they change.",
    trust: "Trust and send",
  },
  zh: {
    project: "项目",
    choose: "选择项目",
    openFolder: "打开文件夹…",
    dialogTitle: "打开项目",
    dialogHelp: "项目就是智能体在其中工作的文件夹。",
    path: "文件夹路径",
    folders: "文件夹",
    up: "上级文件夹",
    noFolders: "这里没有文件夹",
    systemDialog: "浏览…",
    open: "打开",
    cancel: "取消",
    trustTitle: (name) => `信任 ${name}？`,
    trustHelp: "此项目的文件中含有智能体可能不经询问就运行的命令。命令变化时，Reins 会再次询问。",
    trust: "信任并发送",
  },
});
