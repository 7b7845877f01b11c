import { defineStrings } from "@/i18n";

export const strings = defineStrings({
  en: {
    appearance: "Appearance",
    theme: "Theme",
    language: "Language",
    system: "System",
    light: "Light",
    dark: "Dark",
  },
  zh: { appearance: "外观", theme: "主题", language: "语言", system: "跟随系统", light: "浅色", dark: "深色" },
});
