import clsx from "clsx";
import { CircleAlert } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect } from "react";
import { Button } from "@/components/Button";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import { useFreshStarts, usePanes } from "@/features/panes/store";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { closeSettings, openSettings, useSettingsOpen, useSettingsPage } from "./page";
import { useSettingsFile } from "./settings";
import { strings } from "./strings";

const SettingsPage = lazy(async () => ({ default: (await import("./SettingsPage")).SettingsPage }));

/** The workbench, and the settings page over it. The workbench stays mounted, but is not painted and takes no focus. */
export function SettingsLayer({ children }: { children: ReactNode }) {
  const t = useStrings(strings);
  const open = useSettingsOpen();
  useEffect(giveFocusBack, []);
  useEffect(() => (open ? closeWhenPanesAreWanted() : undefined), [open]);

  return (
    <div className="flex h-full min-w-0 flex-1 flex-col">
      <div className="relative min-h-0 flex-1">
        <div inert={open} className={clsx("flex h-full", open && "invisible opacity-0")}>
          {children}
        </div>
        {open && (
          <div className="absolute inset-0 z-20 flex">
            <ErrorBoundary
              header={
                <Button className="absolute top-14 left-3" onClick={closeSettings}>
                  {t.close}
                </Button>
              }
            >
              <Suspense>
                <SettingsPage />
              </Suspense>
            </ErrorBoundary>
          </div>
        )}
      </div>
      <MistakeBar />
    </div>
  );
}

function giveFocusBack() {
  let before: Element | null = null;
  return useSettingsPage.subscribe(({ open }, was) => {
    if (open === was.open) return;
    if (open) before = document.activeElement;
    else {
      // A field saves what was typed as it loses the focus, and being removed does not count as that.
      if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
      requestAnimationFrame(() => {
        const composer = `[data-pane="${usePanes.getState().focused}"] [data-composer]`;
        for (const element of [before, document.querySelector(composer)]) {
          if (document.activeElement === document.body && element instanceof HTMLElement) element.focus();
        }
      });
    }
  });
}

/** Such as by a shortcut for a new session, or a click on a notification. */
function closeWhenPanesAreWanted() {
  const stopPanes = usePanes.subscribe((state, before) => {
    // A pane that loses its session, as when that is erased from this page, is not wanted for that.
    const isEmptied = (pane: string) => before.contents[pane]?.session && !state.contents[pane]?.session;
    if (state.layout !== before.layout || !Object.keys(before.contents).some(isEmptied)) closeSettings();
  });
  const stops = [stopPanes, useFreshStarts.subscribe(closeSettings)];
  return () => {
    for (const stop of stops) stop();
  };
}

function MistakeBar() {
  const t = useStrings(strings);
  const mistake = useSettingsFile((state) => state.mistakes[0]);
  if (!mistake) return null;
  return (
    <div
      role="alert"
      className="mx-1 mb-1 flex items-center gap-2 rounded-xl border border-danger/40 bg-panel py-1.5 pr-1.5 pl-3 text-caption"
    >
      <CircleAlert className="text-danger" />
      <p className="min-w-0 flex-1 truncate">
        <span className="font-medium">{t.mistake(mistake.line)}</span> {t.lastGood}{" "}
        <KernelText text={mistake.message} format={(words) => words.replaceAll("`", "")} className="text-soft" />
      </p>
      <Button onClick={() => openSettings("diagnostics", "file")}>{t.show}</Button>
    </div>
  );
}
