import { commands, toReinsError } from "@/kernel";
import { showDialog } from "@/lib/dialogs";

/** Runs `action`. If the project is not trusted, asks the user and runs it again; false means that they declined. */
export async function withTrust(cwd: string, action: () => Promise<unknown>): Promise<boolean> {
  try {
    await action();
    return true;
  } catch (error) {
    if (toReinsError(error).code !== "untrusted") throw error;
  }
  if (!(await askForTrust(cwd))) return false;
  await action();
  return true;
}

/** Whether the project is trusted, after asking the user if it was not. */
export async function askForTrust(cwd: string): Promise<boolean> {
  const { trusted, commands: named, fingerprint } = await commands.projectTrustStatus(cwd);
  if (trusted) return true;
  const { TrustDialog } = await import("./TrustDialog");
  // Urgent, since a dialog that is open may be what waits for the answer.
  const asked = showDialog<boolean>((close) => <TrustDialog cwd={cwd} named={named} onClose={close} />, {
    urgent: true,
  });
  if (!(await asked)) return false;
  await commands.projectTrust(cwd, fingerprint);
  return true;
}
