import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { toastError } from "@/components/Toasts";
import { focusedOwner, type Owner } from "@/features/panel/owner";
import { type Dock, focusTab, openTab, type PlacedTab, usePanel } from "@/features/panel/store";
import { withTrust } from "@/features/projects/trust";
import { useStrings } from "@/i18n";
import { commands, type HarnessId, type TerminalProgram, type TerminalSize, toReinsError } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { strings } from "./strings";

/** A program starts before its tab is measured, so it is given the size of the last one in its place. */
export const lastSize: Record<Dock, TerminalSize> = {
  right: { columns: 80, rows: 24 },
  bottom: { columns: 80, rows: 24 },
};

/** A second press while a terminal is starting must not start another. */
const starting = new Set<string>();

/** `shell`, then `shell 2` and so on. */
function freeTitle(title: string, owner: string, old?: PlacedTab): string {
  const others = usePanel.getState().tabs.filter((tab) => tab.owner === owner && tab !== old);
  const taken = others.map((tab) => tab.kind === "terminal" && tab.title);
  let free = title;
  for (let number = 2; taken.includes(free); number++) free = `${title} ${number}`;
  return free;
}

/** Opens a terminal in a new tab, or in the place of `old`. */
export async function openTerminal(owner: Owner, dock: Dock, program: TerminalProgram, old?: PlacedTab) {
  const key = `${owner.key} ${program.type}`;
  if (starting.has(key)) return;
  starting.add(key);
  const start = (wanted: TerminalProgram) =>
    withTrust(owner.cwd, async () => {
      const { id, title } = await commands.terminalOpen(owner.cwd, wanted, lastSize[dock]);
      // With the program as it was first asked for, so that starting it again asks again.
      openTab({ kind: "terminal", id, title: freeTitle(title, owner.key, old), program, owner: owner.key, dock }, old);
      if (old) await commands.terminalClose(old.id);
    });
  try {
    await start(program).catch(async (error) => {
      if (program.type !== "harness" || toReinsError(error).code !== "access_unsupported") throw error;
      const accepted = await showDialog<boolean>((close) => <WiderDialog onClose={close} />);
      if (accepted) await start({ ...program, accept_wider: true });
    });
  } catch (error) {
    const isLent = toReinsError(error).code === "in_terminal";
    const holder = usePanel
      .getState()
      .tabs.findLast((tab) => tab.owner === owner.key && tab.kind === "terminal" && tab.program.type === "harness");
    if (isLent && holder) focusTab(holder);
    else toastError(error);
  } finally {
    starting.delete(key);
  }
}

export const openShell = (owner: Owner, dock: Dock) => openTerminal(owner, dock, { type: "shell" });

export async function continueInHarness(owner: Owner, dock: Dock) {
  if (owner.session) await openTerminal(owner, dock, { type: "harness", session: owner.session, accept_wider: false });
}

export async function signIn(harness: HarnessId, account: string | null) {
  const owner = focusedOwner();
  if (owner) await openTerminal(owner, "right", { type: "login", harness, account });
}

function WiderDialog({ onClose }: { onClose(accepted: boolean): void }) {
  const t = useStrings(strings);
  const footer = (
    <>
      <Button onClick={() => onClose(false)}>{t.cancel}</Button>
      <Button variant="primary" onClick={() => onClose(true)}>
        {t.continue}
      </Button>
    </>
  );
  return (
    <Dialog title={t.widerTitle} footer={footer} onClose={() => onClose(false)}>
      <p className="text-soft">{t.widerWhy}</p>
    </Dialog>
  );
}
