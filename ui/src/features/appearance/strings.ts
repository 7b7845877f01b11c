import { defineStrings } from "@/i18n";

export const strings = defineStrings({
  en: {
    light: "Use the light theme",
    dark: "Use the dark theme",
    system: "Use the system’s theme",
    languages: { en: "Language: English", zh: "Language: 简体中文 (Chinese)", system: "Use the system’s language" },
    larger: "Make text larger",
    smaller: "Make text smaller",
    usual: "Reset the text size",
  },
  zh: {
    light: "使用浅色主题",
    dark: "使用深色主题",
    system: "主题跟随系统",
    languages: { en: "语言：English（英文）", zh: "语言：简体中文", system: "语言跟随系统" },
    larger: "放大文字",
    smaller: "缩小文字",
    usual: "重置文字大小",
  },
});
