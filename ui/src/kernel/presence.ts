// How Reins reaches a user who is looking elsewhere: notifications, and the tray.

import { isTauri } from "@tauri-apps/api/core";
import { type CloseQuestion, commands, type Notification as Message, type SessionId } from "./bindings";

const desktop = isTauri();
/** A browser has the API only on a secure page. */
const permission = () => (desktop || !("Notification" in globalThis) ? null : Notification.permission);

let onBrowserClick: ((session: SessionId) => void) | undefined;

async function listen<T>(event: string, handle: (payload: T) => void) {
  if (desktop) await (await import("@tauri-apps/api/event")).listen<T>(event, ({ payload }) => handle(payload));
}

export const presence = {
  mayAskToNotify: () => permission() === "default",

  /** A browser asks the user, and only during a click or a key press. */
  async askToNotify() {
    if (permission() === "default") await Notification.requestPermission();
  },

  async notify(message: Message) {
    if (desktop) return void (await commands.notificationShow(message));
    if (permission() !== "granted") return;
    // By its tag, several tabs show it once.
    const shown = new Notification(message.title, { body: message.body, tag: `${message.session} ${message.body}` });
    shown.onclick = () => {
      focus();
      shown.close();
      onBrowserClick?.(message.session);
    };
  },

  onNotificationClick(handle: (session: SessionId) => void) {
    onBrowserClick = handle;
    return listen("notification-clicked", handle);
  },

  /** The user wants to close the desktop window while sessions are at work. It stays until `quit` or `hideInTray`. */
  onCloseQuestion: (ask: (question: CloseQuestion) => void) =>
    listen<CloseQuestion>("close-question", (question) => {
      commands.closeQuestionHeard();
      ask(question);
    }),

  hideInTray: commands.trayHide,
  quit: commands.appQuit,
};
