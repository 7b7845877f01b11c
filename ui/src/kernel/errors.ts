import { isRecord } from "@/lib/values";
import type { ReinsError } from "./bindings";

const isReinsError = (value: unknown): value is ReinsError =>
  isRecord(value) && typeof value.code === "string" && typeof value.message === "string";

/** Commands throw a `ReinsError`. Anything else that is thrown is a fault of ours. */
export function toReinsError(cause: unknown): ReinsError {
  if (isReinsError(cause)) return cause;
  return { code: "internal", message: cause instanceof Error ? cause.message : String(cause), hint: null };
}

export const disconnected = (): ReinsError => ({
  code: "disconnected",
  message: "The connection to the kernel is closed.",
  hint: null,
});
