import clsx from "clsx";
import { Minus, Plus } from "lucide-react";
import { IconButton } from "@/components/Button";
import { resizeText, TEXT_SIZES, THEMES } from "@/features/appearance/appearance";
import { useStrings } from "@/i18n";
import type { Language } from "@/kernel";
import { changeSetting, useSettings } from "../settings";
import { CONTROL, Select } from "./controls";
import { Card, Row } from "./Row";
import { strings } from "./strings";

export function Appearance() {
  const t = useStrings(strings);
  const { theme, text_size, language } = useSettings((settings) => settings);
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
  // Not `disabled`, which would drop the focus at the end of the range.
  const stepTo = (size: number) => ({
    "aria-disabled": size < TEXT_SIZES.least || size > TEXT_SIZES.most,
    className: "aria-disabled:opacity-40",
    onClick: () => resizeText(size),
  });

  return (
    <Card>
      <Row id="theme">
        {(label) => (
          <Select label={label} choices={themes} value={theme} onChange={(theme) => changeSetting("theme", theme)} />
        )}
      </Row>
      <Row id="text_size">
        {(label) => (
          <div className={clsx(CONTROL, "justify-between px-0.75")}>
            <IconButton icon={Minus} label={t.smaller} {...stepTo(text_size - 1)} />
            <output aria-label={label} className="text-caption tabular-nums">
              {text_size}
            </output>
            <IconButton icon={Plus} label={t.larger} {...stepTo(text_size + 1)} />
          </div>
        )}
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
