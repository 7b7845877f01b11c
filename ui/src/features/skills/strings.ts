import { defineStrings } from "@/i18n";

export const strings = defineStrings({
  en: { open: "Manage skills", add: "Add a skill" },
  zh: { open: "管理技能", add: "添加技能" },
});
