// One JSON message a line on stdin and stdout, and JSON-RPC over that.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const writeLine = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);

/** Splits at LF only, unlike `readline`. Resolves when stdin closes. */
export async function readLines(onMessage) {
  let rest = "";
  for await (const text of process.stdin.setEncoding("utf8")) {
    const lines = (rest + text).split("\n");
    rest = lines.pop();
    for (const line of lines) onMessage(JSON.parse(line));
  }
}

/** A test signs a fake out by making this file. */
export const isSignedOut = () => existsSync(join(homedir(), "signed-out"));

export class RpcError extends Error {
  constructor(code, message, data) {
    super(message);
    Object.assign(this, { code, data });
  }
}

export class Peer {
  #waiting = new Map();
  #nextId = 0;

  /** `envelope` is added to every message. */
  constructor(envelope = { jsonrpc: "2.0" }) {
    this.envelope = envelope;
  }

  notify(method, params) {
    writeLine({ ...this.envelope, method, params });
  }

  /** Resolves to the result, or rejects with an RpcError. */
  request(method, params) {
    const id = this.#nextId++;
    writeLine({ ...this.envelope, id, method, params });
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  /** `methods` maps a name to `async (params) => result`, which may throw an RpcError. Resolves when stdin closes. */
  serve(methods) {
    return readLines((message) => (message.method ? this.#handle(methods, message) : this.#settle(message)));
  }

  async #handle(methods, { id, method, params }) {
    const answer = (fields) => id !== undefined && writeLine({ ...this.envelope, id, ...fields });
    try {
      if (!methods[method]) throw new RpcError(-32601, `Method not found: ${method}`);
      answer({ result: (await methods[method](params)) ?? {} });
    } catch (error) {
      // Anything else is a mistake in the fake, and ends it.
      if (!(error instanceof RpcError)) throw error;
      answer({ error: { code: error.code, message: error.message, data: error.data } });
    }
  }

  #settle({ id, result, error }) {
    const { resolve, reject } = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (error) reject(new RpcError(error.code, error.message, error.data));
    else resolve(result);
  }
}
