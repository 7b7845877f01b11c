import type { LucideIcon } from "lucide-react";
import type { Locale } from "@/i18n";

/** Something that the user can do from the palette or with a shortcut. A feature lists its own in an `actions.ts`. */
export interface Action {
  /** Such as `pane.split_right`. It names the shortcut in the settings file, so it does not change. */
  id: string;
  label(locale: Locale): string;
  icon?: LucideIcon;
  /** The default shortcut, such as `Mod+Shift+K`. `Mod` is Cmd on macOS and Ctrl elsewhere. */
  keys?: string;
  /** Selects the terminals in which its shortcut is not left to the program. */
  overTerminals?: string;
  /** Whether it applies just now. With none, it always does. */
  enabled?(): boolean;
  run(): unknown;
}
