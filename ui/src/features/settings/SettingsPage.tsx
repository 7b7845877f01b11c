import { type KeyboardEvent, type RefObject, Suspense, useEffect, useRef } from "react";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import { WindowButtons } from "@/components/WindowButtons";
import { labels } from "@/features/automation/labels";
import { strings as intros } from "@/features/automation/strings";
import { useStrings } from "@/i18n";
import { isComposing } from "@/lib/keys";
import { Navigation } from "./Navigation";
import { closeSettings, isAutomation, useSettingsPage } from "./page";
import { SettingsSearch } from "./SettingsSearch";
import { SECTIONS } from "./sections";
import { strings } from "./sections/strings";
import { strings as outerStrings } from "./strings";

const TINTED_FOR = 2000;

export function SettingsPage() {
  const t = useStrings(strings);
  const { settings } = useStrings(outerStrings);
  const { automation } = useStrings(labels);
  const intro = useStrings(intros);
  const section = useSettingsPage((state) => state.section);
  const page = useRef<HTMLElement>(null);
  useEffect(() => {
    // The focus falls to the body when its control goes, as a removed harness's button does.
    const onKey = ({ key, target }: WindowEventMap["keydown"]) =>
      key === "Escape" && target === document.body && closeSettings();
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  function closeOnEscape(event: KeyboardEvent) {
    // React also brings the keys of menus here, which are drawn outside the page.
    const ours =
      event.currentTarget.contains(event.target as Node) &&
      !event.currentTarget.querySelector("[data-popup-open][aria-expanded]");
    if (event.key === "Escape" && ours && !event.defaultPrevented && !isComposing(event)) closeSettings();
  }

  const { Content } = SECTIONS[section];
  return (
    <main
      ref={page}
      aria-label={isAutomation(section) ? automation : settings}
      tabIndex={-1}
      className="flex min-w-0 flex-1 outline-none"
      onKeyDown={closeOnEscape}
    >
      <Navigation />
      <div className="m-1 flex min-w-0 flex-1 flex-col overflow-hidden rounded-xl border bg-pane">
        <div data-tauri-drag-region className="flex h-12 shrink-0 items-center justify-end gap-1 px-2">
          <SettingsSearch />
          <WindowButtons />
        </div>
        <div key={section} className="min-h-0 flex-1 overflow-y-auto" style={{ scrollbarGutter: "stable" }}>
          <div className="mx-auto flex max-w-240 flex-col gap-6 px-6 pt-2 pb-12 lg:px-8">
            <h1 className="font-medium text-page tracking-tight">{t.sections[section]}</h1>
            {isAutomation(section) && <p className="-mt-4 text-caption text-soft">{intro[section]}</p>}
            <ErrorBoundary>
              <Suspense>
                <Content />
                <Reveal page={page} />
              </Suspense>
            </ErrorBoundary>
          </div>
        </div>
      </div>
    </main>
  );
}

/** It stands beside the content, so it waits for a page that is still loading. */
function Reveal({ page }: { page: RefObject<HTMLElement | null> }) {
  const sought = useSettingsPage((state) => state.sought);
  useEffect(() => (sought && page.current ? reveal(page.current, sought.row) : undefined), [sought, page]);
  return null;
}

/** Scrolls to a row, tints it for a while, and gives its control the focus. */
function reveal(page: HTMLElement, id: string) {
  const row = page.querySelector<HTMLElement>(`[data-setting="${CSS.escape(id)}"]`);
  if (!row) return;
  row.scrollIntoView({
    block: row.offsetHeight > page.offsetHeight / 2 || row.querySelector("[aria-expanded=true]") ? "start" : "center",
  });
  row.querySelector<HTMLElement>("input, textarea, button:enabled")?.focus({ preventScroll: true });
  const tint = (on: boolean) => void row.toggleAttribute("data-sought", on);
  tint(true);
  const timer = setTimeout(tint, TINTED_FOR, false);
  return () => {
    clearTimeout(timer);
    tint(false);
  };
}
