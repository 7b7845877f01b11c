import { create } from "zustand";

export type Connection = "connecting" | "open" | "lost" | "no_token" | "wrong_token";

/** How the page's link to the kernel stands. In the desktop window it is always open. */
export const useConnection = create<Connection>(() => "open");
