import { useStrings } from "@/i18n";
import { showDialog } from "@/lib/dialogs";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { strings } from "./strings";

function CancelButton({ onClick }: { onClick(): void }) {
  return <Button onClick={onClick}>{useStrings(strings).cancel}</Button>;
}

/** Asks whether to do what `verb` says. `detail` is the kernel's English. */
export const askFirst = (title: string, help: string, verb: string, detail?: string) =>
  showDialog<boolean>((close) => (
    <Dialog
      title={title}
      onClose={() => close(false)}
      footer={
        <>
          <CancelButton onClick={() => close(false)} />
          <Button variant="primary" onClick={() => close(true)}>
            {verb}
          </Button>
        </>
      }
    >
      <p>{help}</p>
      {detail && (
        <p lang="en" className="text-caption text-soft wrap-anywhere">
          {detail}
        </p>
      )}
    </Dialog>
  ));
