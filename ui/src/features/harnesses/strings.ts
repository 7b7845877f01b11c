import { defineStrings } from "@/i18n";

export const strings = defineStrings({
  en: {
    unverified: "Unverified",
    unverifiedWhy: "Reins assumes that this agent asks before it acts, and has not seen it do so.",
    fullOnly: "Full access only",
  },
  zh: {
    unverified: "未验证",
    unverifiedWhy: "Reins 假定此智能体会在操作前询问，但尚未验证过。",
    fullOnly: "仅限完全访问",
  },
});
