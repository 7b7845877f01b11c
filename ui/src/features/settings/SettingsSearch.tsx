import { useQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { VERBATIM } from "@/components/Field";
import { OptionList, useOptionList } from "@/components/OptionList";
import { everyAction } from "@/features/shortcuts/registry";
import { useLocale, useStrings } from "@/i18n";
import { isComposing } from "@/lib/keys";
import { openSettings } from "./page";
import { entriesOf, findSettings, loadPinyin } from "./search";
import { SECTIONS } from "./sections";
import { strings } from "./sections/strings";

export function SettingsSearch() {
  const t = useStrings(strings);
  const locale = useLocale();
  const [query, setQuery] = useState("");
  const searching = query.trim() !== "";
  const pinyin = useQuery({ queryKey: ["pinyin"], queryFn: loadPinyin, enabled: searching });
  const list = useOptionList(findSettings(entriesOf(everyAction), query, pinyin.data), query, ({ section, row }) => {
    setQuery("");
    openSettings(section, row);
  });

  function onKeyDown(event: KeyboardEvent) {
    if (list.handleKey(event) || event.key !== "Escape" || !query || isComposing(event)) return;
    event.preventDefault();
    setQuery("");
  }

  return (
    <div className="group relative w-72">
      <Search className="pointer-events-none absolute top-2.25 left-2.5 size-3.5 text-faint" />
      <input
        {...VERBATIM}
        // biome-ignore lint/a11y/noAutofocus: the page takes the focus from the workbench, and this is where it starts
        autoFocus
        role="combobox"
        aria-expanded={list.options.length > 0}
        aria-label={t.search}
        placeholder={t.search}
        className="h-8 w-full rounded-lg border bg-card pr-3 pl-8 text-caption"
        value={query}
        onChange={(event) => setQuery(event.target.value)}
        onKeyDown={onKeyDown}
        {...list.fieldProps}
      />
      {searching && (list.options.length > 0 || !pinyin.isLoading) && (
        <div className="floating absolute top-9.5 right-0 z-10 hidden w-96 group-focus-within:block">
          <OptionList list={list} label={t.results}>
            {({ section, row, label }) => {
              const Icon = SECTIONS[section].icon;
              return (
                <>
                  <Icon className="text-soft" />
                  <span className="min-w-0 flex-1 truncate">{label[locale]}</span>
                  {row && <span className="text-small text-soft">{t.sections[section]}</span>}
                </>
              );
            }}
          </OptionList>
          {list.options.length === 0 && (
            <p role="status" className="px-3 py-2 text-caption text-soft">
              {t.noResults}
            </p>
          )}
        </div>
      )}
    </div>
  );
}
