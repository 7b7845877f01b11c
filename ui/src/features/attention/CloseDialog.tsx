import { useMutation } from "@tanstack/react-query";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { ErrorNote } from "@/components/Status";
import { useStrings } from "@/i18n";
import { type CloseQuestion, host } from "@/kernel";
import { strings } from "./strings";

export function CloseDialog({ question: { sessions, tray }, close }: { question: CloseQuestion; close(): void }) {
  const t = useStrings(strings).closing;
  const act = useMutation({ mutationFn: (action: () => Promise<unknown>) => action(), onSuccess: () => close() });
  const keepRunning = () => (tray ? host.hideInTray({ show: t.trayShow, quit: t.trayQuit }) : host.minimize());
  const footer = (
    <>
      <Button variant="ghost" onClick={() => close()}>
        {t.cancel}
      </Button>
      <Button onClick={() => act.mutate(host.quit)}>{t.quit}</Button>
      <Button variant="primary" autoFocus onClick={() => act.mutate(keepRunning)}>
        {tray ? t.toTray : t.minimize}
      </Button>
    </>
  );
  return (
    <Dialog title={t.title(sessions)} footer={footer} onClose={close}>
      <p className="text-soft">{tray ? t.withTray : t.withoutTray}</p>
      {act.error && <ErrorNote error={act.error} />}
    </Dialog>
  );
}
