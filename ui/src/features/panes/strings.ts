import { defineStrings } from "@/i18n";

export const strings = defineStrings({
  en: { splitRight: "Split right", splitDown: "Split down", close: "Close pane", resize: "Resize panes" },
  zh: { splitRight: "向右拆分", splitDown: "向下拆分", close: "关闭窗格", resize: "调整窗格大小" },
});
