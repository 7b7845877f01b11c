import { ScrollText } from "lucide-react";
import { toastError } from "@/components/Toasts";
import { focusedSession } from "@/features/panes/shown";
import { defineStrings } from "@/i18n";
import type { Action } from "@/lib/actions";

/** Apart from the other words, which are not needed at the start. */
const labels = defineStrings({
  en: { show: "Show the rules and memory that this session was given" },
  zh: { show: "查看此会话收到的规则和记忆" },
});

export const actions: Action[] = [
  {
    id: "session.instructions",
    label: (locale) => labels[locale].show,
    icon: ScrollText,
    enabled: () => Boolean(focusedSession()?.turns),
    run() {
      const id = focusedSession()?.id;
      return id && import("./Given").then((module) => module.showGiven(id), toastError);
    },
  },
];
