import { createElement } from "react";
import { toastError } from "@/components/Toasts";
import { openSettings } from "@/features/settings/page";
import { type CloseQuestion, host } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { CloseDialog } from "./CloseDialog";
import { openNotified } from "./notify";
import { followReading } from "./reading";

let asking = false;

async function askBeforeClosing(question: CloseQuestion) {
  if (asking) return;
  asking = true;
  await showDialog((close) => createElement(CloseDialog, { question, close }), { urgent: true });
  asking = false;
}

export function followAttention() {
  followReading();
  // One about a schedule has no session.
  const open = (session: string) => (session ? openNotified(session).catch(toastError) : openSettings("schedules"));
  host.onNotificationClick(open).catch(toastError);
  host.onCloseQuestion(askBeforeClosing).catch(toastError);
}
