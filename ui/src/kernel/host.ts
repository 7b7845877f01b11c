// What the page asks of the desktop window, and what stands in for it in a browser.

import { isTauri } from "@tauri-apps/api/core";
import { commands } from "./bindings";
import { presence } from "./presence";

const desktop = isTauri();
const currentWindow = async () => (await import("@tauri-apps/api/window")).getCurrentWindow();

/** The address, if it is of a kind that may be opened. */
export function externalUrl(href: string): string | null {
  try {
    const url = new URL(href);
    return ["http:", "https:", "mailto:"].includes(url.protocol) ? url.href : null;
  } catch {
    return null;
  }
}

function frame(): "browser" | "traffic_lights" | "drawn" {
  if (!desktop) return "browser";
  return navigator.userAgent.includes("Macintosh") ? "traffic_lights" : "drawn";
}

export const host = {
  ...presence,
  desktop,
  /** Who draws the window's buttons: the browser, macOS over our top left corner, or the page. */
  frame: frame(),
  /** The desktop window says so when it has no GPU to draw with. */
  paintsOnCpu: "PAINTS_ON_CPU" in globalThis,
  isWebKit: globalThis.navigator?.vendor?.startsWith("Apple") ?? false,

  minimize: async () => (await currentWindow()).minimize(),
  toggleMaximize: async () => (await currentWindow()).toggleMaximize(),
  close: async () => (await currentWindow()).close(),
  isMaximized: async () => (await currentWindow()).isMaximized(),

  /** Sets the theme of what the system draws. Null follows the system. */
  async setTheme(theme: "light" | "dark" | null) {
    if (desktop) await (await currentWindow()).setTheme(theme);
  },

  /** The system's folder dialog, which only the desktop window has. */
  async pickFolder(defaultPath?: string): Promise<string | null> {
    const { open } = await import("@tauri-apps/plugin-dialog");
    return open({ directory: true, defaultPath });
  },

  /** The system's dialog for saving a file, which only the desktop window has. */
  async pickSavePath(defaultPath: string): Promise<string | null> {
    return (await import("@tauri-apps/plugin-dialog")).save({ defaultPath });
  },

  /** Has a browser save text as a file. */
  download(name: string, text: string) {
    const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(URL.revokeObjectURL, 0, href);
  },

  async openUrl(url: string) {
    if (desktop) await commands.linkOpen(url);
    else window.open(url, "_blank", "noreferrer");
  },
};
