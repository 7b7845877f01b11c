import { defineStrings } from "@/i18n";

export const strings = defineStrings({
  en: {
    lost: "Connection lost. Reconnecting…",
    no_token: "This page needs its link",
    wrong_token: "This link is no longer valid",
    help: "Open the whole address that this command printed. It ends in a token, which changes each time it starts.",
  },
  zh: {
    lost: "连接已断开，正在重新连接…",
    no_token: "此页面需要完整的链接",
    wrong_token: "此链接已失效",
    help: "请打开以下命令输出的完整地址。地址末尾带有令牌，每次启动都会改变。",
  },
});
