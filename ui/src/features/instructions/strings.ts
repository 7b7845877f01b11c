import { defineStrings } from "@/i18n";
import type { InstructionRoute } from "@/kernel";

export const strings = defineStrings({
  en: {
    title: "Rules and memory given",
    description: "A thread keeps the text that it began with. Later changes reach new threads.",
    none: "No thread of this session has been given any yet.",
    empty: "There was nothing to give.",
    turn: (turn: number) => `Turn ${turn}`,
    routes: {
      system_prompt: "in its system prompt",
      first_prompt: "before the prompt",
    } satisfies Record<InstructionRoute, string>,
  },
  zh: {
    title: "收到的规则和记忆",
    description: "线程始终沿用开始时的内容，之后的更改只对新线程生效。",
    none: "此会话的线程尚未收到任何内容。",
    empty: "没有可提供的内容。",
    turn: (turn) => `第 ${turn} 轮`,
    routes: { system_prompt: "在系统提示词中", first_prompt: "在提示词之前" },
  },
});
