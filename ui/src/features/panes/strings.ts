import { defineStrings } from "@/i18n";

export const strings = defineStrings({
  en: {
    splitRight: "Split right",
    splitDown: "Split down",
    close: "Close pane",
    resize: "Resize panes",
    next: "Next pane",
    previous: "Previous pane",
  },
  zh: {
    splitRight: "向右拆分",
    splitDown: "向下拆分",
    close: "关闭窗格",
    resize: "调整窗格大小",
    next: "下一个窗格",
    previous: "上一个窗格",
  },
});
