import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Button } from "@/components/Button";
import { ErrorNote, Loading } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { openReference } from "@/features/references/open";
import { closeSettings } from "@/features/settings/page";
import { Switch, TextSetting } from "@/features/settings/sections/controls";
import { Card, Empty, LINE, Part } from "@/features/settings/sections/Row";
import { saveSetting, useSavedSettings, useSettings } from "@/features/settings/settings";
import { useStrings } from "@/i18n";
import { commands, type OpenBrowser, type SessionId } from "@/kernel";
import { strings } from "./strings";

/** Browsers open and close in other processes too, which send no word of it. */
const REFRESH_MS = 2000;

export function BrowserSection() {
  const t = useStrings(strings);
  const { enabled, path } = useSettings((settings) => settings.browser);
  const savedPath = useSavedSettings((state) => state.settings.browser.path);
  const status = useQuery({
    queryKey: ["browser", savedPath],
    queryFn: () => commands.browserStatus(),
    refetchInterval: REFRESH_MS,
    placeholderData: keepPreviousData,
  });
  const close = useMutation({
    mutationFn: (session: SessionId | null) => commands.browserClose(session),
    onError: toastError,
    onSettled: () => status.refetch(),
  });
  const turn = (on: boolean) => saveSetting("browser", "enabled", on).then(() => on || close.mutate(null), toastError);

  if (status.isPending) return <Loading />;
  if (status.isError) return <ErrorNote error={status.error} onRetry={status.refetch} />;
  const { installed, open } = status.data;
  return (
    <>
      <Card>
        <div data-setting="browser_tools" className={LINE}>
          <div className="min-w-0 flex-1">
            <p>{t.tools}</p>
            <p className="text-caption text-soft">{t.toolsHelp}</p>
          </div>
          <Switch label={t.tools} on={enabled} onChange={turn} />
        </div>
        <div data-setting="browser_path" className={LINE}>
          <div className="min-w-0 flex-1">
            <p>{t.program}</p>
            {installed ? (
              <p className="select-text text-caption text-soft wrap-anywhere">
                {installed.name} · <span className="font-mono text-small">{installed.path}</span>
              </p>
            ) : (
              <p className="text-caption text-warning">{savedPath ? t.wrongPath : t.missing}</p>
            )}
            {installed && !installed.sandboxed && <p className="text-caption text-warning">{t.noSandbox}</p>}
          </div>
          <TextSetting
            label={t.program}
            value={path}
            placeholder={t.automatic}
            save={(value) => saveSetting("browser", "path", value)}
          />
        </div>
      </Card>
      <Part title={t.open} help={t.openHelp}>
        <Card>
          {open.length === 0 && <Empty>{t.none}</Empty>}
          {open.map((browser) => (
            <OpenRow
              key={browser.session}
              browser={browser}
              closing={close.isPending}
              onClose={() => close.mutate(browser.session)}
            />
          ))}
        </Card>
      </Part>
    </>
  );
}

function OpenRow({ browser, closing, onClose }: { browser: OpenBrowser; closing: boolean; onClose(): void }) {
  const t = useStrings(strings);
  const title = browser.title || t.untitled;
  return (
    <div className={LINE}>
      <div className="min-w-0 flex-1">
        <button
          type="button"
          className="block max-w-full truncate rounded-sm hover:underline"
          onClick={() => openReference(browser.session).then(closeSettings)}
        >
          {title}
        </button>
        <p className="select-text truncate font-mono text-small text-soft">{browser.site}</p>
      </div>
      <Button aria-label={t.closeOf(title)} disabled={closing} onClick={onClose}>
        {t.close}
      </Button>
    </div>
  );
}
