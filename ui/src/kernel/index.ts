// All that features know of the kernel and of the host that the page runs in.

export type * from "./bindings";
export { commands } from "./bindings";
export { useConnection } from "./connection";
export { toReinsError } from "./errors";
export { externalUrl, host } from "./host";
export { holdCallsUntil } from "./transport";
export { watch } from "./watch";

/** The name of a skin's variant. No command takes one, so the bindings lack it. */
export type SkinMode = "light" | "dark";
