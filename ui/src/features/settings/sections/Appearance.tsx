import { resizeText, TEXT_SIZES, THEMES } from "@/features/appearance/appearance";
import { nameOf } from "@/features/skins/names";
import { forcedMode, useSkin } from "@/features/skins/worn";
import { useLocale, useStrings } from "@/i18n";
import type { Language } from "@/kernel";
import { openSettings } from "../page";
import { changeSetting, useSettings } from "../settings";
import { Select, SelectButton } from "./controls";
import { Card, Row } from "./Row";
import { strings } from "./strings";

export function Appearance() {
  const t = useStrings(strings);
  const { theme, text_size, language } = useSettings((settings) => settings);
  const locale = useLocale();
  const worn = useSkin((state) => state.worn);
  const skin = worn ? nameOf(worn.manifest, locale) : t.stockSkin;
  const forced = forcedMode(worn);
  const themes = THEMES.map(({ theme, icon: Icon }) => ({
    value: theme,
    label: t.themes[theme],
    icon: <Icon className="text-soft" />,
  }));
  // Each language is named in itself, so that it can be found from any other.
  const languages: { value: Language; label: string }[] = [
    { value: "system", label: t.themes.system },
    { value: "en", label: "English" },
    { value: "zh", label: "简体中文" },
  ];
  const { least, usual, most } = TEXT_SIZES;
  const sizes = Array.from({ length: most - least + 1 }, (_, step) => least + step).map((value) => ({
    value,
    label: value === usual ? t.usualSize(value) : String(value),
  }));

  return (
    <Card>
      <Row id="theme">
        {(label) => (
          <>
            <Select label={label} choices={themes} value={theme} onChange={(theme) => changeSetting("theme", theme)} />
            {forced && <p className="w-full text-caption text-warning wrap-anywhere">{t.forced[forced](skin)}</p>}
          </>
        )}
      </Row>
      <Row id="skin">
        {(label) => <SelectButton leads label={label} value={skin} onClick={() => openSettings("skins")} />}
      </Row>
      <Row id="text_size">
        {(label) => <Select label={label} choices={sizes} value={text_size} onChange={resizeText} />}
      </Row>
      <Row id="language">
        {(label) => (
          <Select
            label={label}
            choices={languages}
            value={language}
            onChange={(language) => changeSetting("language", language)}
          />
        )}
      </Row>
    </Card>
  );
}
