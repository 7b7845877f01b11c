import { toastError } from "@/components/Toasts";
import type { TerminalProgram } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { examineAgain } from "./checks";

/** One of a vendor's own commands. */
export interface Errand {
  program: Extract<TerminalProgram, { type: "install" | "update" | "login" }>;
  /** Whom it is for, as the title says it. */
  name: string;
  command: string;
}

/** Shows the command, and runs it in a terminal if the user agrees. */
export async function offerErrand(errand: Errand) {
  try {
    const { ErrandDialog } = await import("./ErrandDialog");
    const ran = await showDialog<boolean>((close) => <ErrandDialog errand={errand} onClose={close} />);
    if (ran) await examineAgain(errand.program.harness);
  } catch (error) {
    toastError(error);
  }
}
