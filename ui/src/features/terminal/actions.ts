import { AtSign } from "lucide-react";
import type { Action } from "@/lib/actions";
import { sendSelection, useSelected } from "./selection";
import { strings } from "./strings";

export const actions: Action[] = [
  {
    id: "terminal.send_selection",
    label: (locale) => strings[locale].addSelectionAction,
    icon: AtSign,
    keys: "Mod+Shift+L",
    enabled: () => useSelected.getState() !== null,
    run: sendSelection,
  },
];
