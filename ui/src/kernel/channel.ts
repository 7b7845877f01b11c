import type { ReinsError } from "./bindings";

/** Where a stream's items go. */
export class Channel<T> {
  constructor(
    readonly onItem: (item: T) => void,
    /** The stream has ended without being closed. */
    readonly onBroken: (error: ReinsError) => void,
  ) {}
}

/** Carries one command to the kernel. With a channel, the reply is the id of a stream. */
export type Transport = (
  command: string,
  args: Record<string, unknown>,
  channel?: Channel<unknown>,
) => Promise<unknown>;
