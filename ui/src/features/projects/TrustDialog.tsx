import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { useStrings } from "@/i18n";
import type { ProjectCommand } from "@/kernel";
import { baseName } from "@/lib/paths";
import { revealHidden } from "@/lib/text";
import { strings } from "./strings";

interface TrustDialogProps {
  cwd: string;
  named: ProjectCommand[];
  onClose(trusted: boolean): void;
}

export function TrustDialog({ cwd, named, onClose }: TrustDialogProps) {
  const t = useStrings(strings);
  // Cancel comes first and so has the focus: a second Enter from the composer must not grant trust.
  const footer = (
    <>
      <Button onClick={() => onClose(false)}>{t.cancel}</Button>
      <Button variant="primary" onClick={() => onClose(true)}>
        {t.trust}
      </Button>
    </>
  );
  return (
    <Dialog
      title={t.trustTitle(baseName(cwd))}
      description={t.trustHelp}
      footer={footer}
      onClose={() => onClose(false)}
    >
      <ul className="select-text divide-y rounded-lg border bg-inset font-mono text-small wrap-anywhere">
        {named.map(({ file, command }) => (
          <li key={`${file} ${command}`} className="px-3 py-2">
            <p className="text-faint">{revealHidden(file)}</p>
            <p className="whitespace-pre-wrap">{revealHidden(command)}</p>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
