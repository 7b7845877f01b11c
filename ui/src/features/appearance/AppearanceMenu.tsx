import { Contrast } from "lucide-react";
import { IconButton } from "@/components/Button";
import { Menu, MenuChoices, MenuSeparator } from "@/components/Menu";
import { useStrings } from "@/i18n";
import type { Language, Theme } from "@/kernel";
import { changeAppearance, useAppearance } from "./appearance";
import { strings } from "./strings";

const THEMES: Theme[] = ["system", "light", "dark"];

export function AppearanceMenu() {
  const t = useStrings(strings);
  const { theme, language } = useAppearance();
  return (
    <Menu side="top" trigger={<IconButton icon={Contrast} label={t.appearance} />}>
      <MenuChoices
        label={t.theme}
        value={theme}
        choices={THEMES.map((value) => ({ value, label: t[value] }))}
        onChange={(theme) => changeAppearance({ theme })}
      />
      <MenuSeparator />
      <MenuChoices<Language>
        label={t.language}
        value={language}
        // Each language is named in itself, so that it can be found from any other.
        choices={[
          { value: "system", label: t.system },
          { value: "en", label: "English" },
          { value: "zh", label: "简体中文" },
        ]}
        onChange={(language) => changeAppearance({ language })}
      />
    </Menu>
  );
}
