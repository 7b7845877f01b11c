import { QueryClient } from "@tanstack/react-query";
import type { ReinsError } from "@/kernel";

/** The kernel says when its lists change, so nothing is polled; and it is local, so being offline stops nothing. */
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { staleTime: Number.POSITIVE_INFINITY, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

declare module "@tanstack/react-query" {
  interface Register {
    defaultError: ReinsError;
  }
}
