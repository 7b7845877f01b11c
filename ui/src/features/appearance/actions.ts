import { AArrowDown, AArrowUp, ALargeSmall, Languages, type LucideIcon } from "lucide-react";
import { changeSetting, getSettings } from "@/features/settings/settings";
import type { Action } from "@/lib/actions";
import { resizeText, TEXT_SIZES, THEMES } from "./appearance";
import { strings } from "./strings";

const textAction = (
  name: "larger" | "smaller" | "usual",
  icon: LucideIcon,
  keys: string,
  size: () => number,
): Action => ({
  id: `appearance.text_${name}`,
  label: (locale) => strings[locale][name],
  icon,
  keys,
  run: () => resizeText(size()),
});

export const actions: Action[] = [
  ...THEMES.map(
    ({ theme, icon }): Action => ({
      id: `appearance.theme_${theme}`,
      label: (locale) => strings[locale][theme],
      icon,
      enabled: () => getSettings().theme !== theme,
      run: () => changeSetting("theme", theme),
    }),
  ),
  ...(["en", "zh", "system"] as const).map(
    (language): Action => ({
      id: `appearance.language_${language}`,
      label: (locale) => strings[locale].languages[language],
      icon: Languages,
      enabled: () => getSettings().language !== language,
      run: () => changeSetting("language", language),
    }),
  ),
  textAction("larger", AArrowUp, "Mod+=", () => getSettings().text_size + 1),
  textAction("smaller", AArrowDown, "Mod+-", () => getSettings().text_size - 1),
  textAction("usual", ALargeSmall, "Mod+0", () => TEXT_SIZES.usual),
];
