// What the composer, the palette and the review tab do to a gate.

import { toast } from "@/components/Toasts";
import { openReview } from "@/features/panel/store";
import { askForTrust, withTrust } from "@/features/projects/trust";
import { useLocale } from "@/i18n";
import { type Check, commands, type GateMode, type Session } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { projectOf } from "@/lib/project";
import { labels } from "./actions";
import { BaseDialog } from "./BaseDialog";
import { GateDialog } from "./GateDialog";
import { DEFAULT_TIMEOUT, INHERITED, refreshGate } from "./queries";
import { reviewStrings } from "./reviewStrings";
import { strings } from "./strings";

export async function chooseBase(session: Session, branches: string[]) {
  const chosen = await showDialog<boolean>((close) => (
    <BaseDialog session={session.id} branches={branches} onClose={close} />
  ));
  if (chosen) await refreshGate(session);
  return chosen;
}

export async function verify(session: Session) {
  const { base_choices } = await commands.gateGet(session.id);
  if (base_choices.length > 0 && !(await chooseBase(session, base_choices))) return false;
  return withTrust(projectOf(session), () => commands.gateVerify(session.id, "asked"));
}

export async function verifyInView(session: Session) {
  if (await verify(session)) openReview(session.id);
}

export async function overridePlan(session: Session) {
  await commands.gateReview(session.id, { type: "override_plan" });
  toast({ text: reviewStrings[useLocale.getState()].overridden });
}

export async function setMode(session: Session, mode: GateMode, command: string) {
  const { gate, setting } = await commands.gateGet(session.id);
  const own = { ...INHERITED, ...setting, mode };
  const isNew = command && !gate.checks.some((check) => check.type === "command" && check.command === command);
  if (isNew) {
    // The project's commands would come along, so they are shown first.
    if (own.checks === null && gate.checks.length > 0) return editGate(session, mode, command);
    const check: Check = { type: "command", command, timeout: DEFAULT_TIMEOUT };
    own.checks = [...gate.checks, check];
  }
  await commands.gateSet(session.id, own);
  const locale = useLocale.getState();
  toast({ text: strings[locale].modeSet(labels[locale].modes[mode]) });
}

export async function editGate(session: Session, mode?: GateMode, command?: string) {
  const state = await commands.gateGet(session.id);
  // Once they are edited, the project's commands become the session's own, which run unasked.
  const inherits = !state.setting?.checks && state.gate.checks.length > 0;
  if (inherits && !(await askForTrust(projectOf(session)))) return;
  const asDefault = await showDialog<boolean>((close) => (
    <GateDialog session={session.id} state={state} mode={mode} command={command} onClose={close} />
  ));
  if (!asDefault || !(await withTrust(projectOf(session), () => commands.gateSaveDefault(session.id)))) return;
  const t = strings[useLocale.getState()];
  toast({ text: state.base === null ? t.savedDefault : t.uncommitted(state.base) });
  await refreshGate(session);
}
