import { defineStrings } from "@/i18n";

export const strings = defineStrings({
  en: {
    sidebar: "Projects and sessions",
    show: "Show sidebar",
    hide: "Hide sidebar",
    resize: "Resize sidebar",
    newSession: "New session",
    newSessionIn: (project: string) => `New session in ${project}`,
    openProject: "Open a project",
    harnesses: "Harnesses",
    projects: "Projects",
    noProjects: "Open a folder to start. Its sessions will be listed here.",
    noSessions: "No sessions yet",
    showMore: "Show more",
  },
  zh: {
    sidebar: "项目和会话",
    show: "显示侧边栏",
    hide: "隐藏侧边栏",
    resize: "调整侧边栏宽度",
    newSession: "新建会话",
    newSessionIn: (project) => `在 ${project} 中新建会话`,
    openProject: "打开项目",
    harnesses: "智能体",
    projects: "项目",
    noProjects: "打开一个文件夹即可开始，其中的会话会列在这里。",
    noSessions: "还没有会话",
    showMore: "显示更多",
  },
});
