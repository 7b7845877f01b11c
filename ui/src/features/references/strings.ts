import { defineStrings } from "@/i18n";

export const strings = defineStrings({
  en: {
    add: "Refer to a session",
    sessions: "Sessions",
    both: "Harnesses and sessions",
    delegate: "Let this session delegate to it",
    finding: "Looking through your sessions…",
    nothing: "No matching sessions",
    gone: "That session has been deleted.",
  },
  zh: {
    add: "引用会话",
    sessions: "会话",
    both: "智能体与会话",
    delegate: "允许此会话向它委派任务",
    finding: "正在查找会话…",
    nothing: "没有匹配的会话",
    gone: "该会话已被删除。",
  },
});
