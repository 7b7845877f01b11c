// The least that drives each harness through one turn: what Reins is compared with.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Lab } from "../../journeys/support/programs";

/** The few fields of the wires that are read here. */
interface Message {
  id?: number;
  method?: string;
  type?: string;
  error?: unknown;
  result?: string | { thread?: { id: string }; sessionId?: string };
  params?: { item?: { type: string; text?: string }; update?: { sessionUpdate: string; content?: { text?: string } } };
  is_error?: boolean;
}

interface Wire {
  send(message: object): void;
  /** Reads on until a message fits. */
  until(fits: (message: Message) => boolean): Promise<Message>;
}

export interface Harness {
  id: string;
  name: string;
  args: string[];
  /** Only the line of a text delta holds this. */
  deltaMark: string;
  /** Gives the reply. */
  converse(wire: Wire, prompt: string, project: string): Promise<string>;
}

// Both get the protocol and permission settings that Reins gives them, and nothing that only Reins needs.
export const HARNESSES: Harness[] = [
  {
    id: "codex",
    name: "Codex",
    args: ["app-server"],
    deltaMark: '"item/agentMessage/delta"',
    async converse({ send, until }, text, cwd) {
      send({ id: 1, method: "initialize", params: { clientInfo: { name: "bench", version: "1" } } });
      await until(({ id }) => id === 1);
      send({ method: "initialized" });
      const config = { projects: { [cwd]: { trust_level: "trusted" } } };
      const settings = { cwd, approvalPolicy: "untrusted", sandbox: "danger-full-access", config };
      send({ id: 2, method: "thread/start", params: settings });
      const { result } = await until(({ id }) => id === 2);
      const threadId = typeof result === "object" && result.thread?.id;
      send({ id: 3, method: "turn/start", params: { threadId, input: [{ type: "text", text }] } });
      const reply = await until(
        ({ method, params }) => method === "item/completed" && params?.item?.type === "agentMessage",
      );
      await until(({ method }) => method === "turn/completed");
      return reply.params?.item?.text ?? "";
    },
  },
  {
    id: "claude",
    name: "Claude Code",
    args: [
      "-p",
      "--input-format=stream-json",
      "--output-format=stream-json",
      "--verbose",
      "--include-partial-messages",
      "--permission-prompt-tool=stdio",
      "--permission-mode=default",
    ],
    deltaMark: '"text_delta"',
    async converse({ send, until }, content) {
      send({ type: "user", message: { role: "user", content } });
      return String((await until(({ type }) => type === "result")).result);
    },
  },
];

export const ACP_HARNESS: Harness = {
  id: "cline",
  name: "Cline",
  args: ["--acp"],
  deltaMark: '"agent_message_chunk"',
  async converse({ send, until }, text, cwd) {
    let reply = "";
    const ask = (id: number, method: string, params: object) => {
      send({ jsonrpc: "2.0", id, method, params });
      return until((message) => {
        const update = message.params?.update;
        if (update?.sessionUpdate === "agent_message_chunk") reply += update.content?.text;
        return message.id === id && !message.method;
      });
    };
    await ask(1, "initialize", { protocolVersion: 1, clientCapabilities: {} });
    const { result } = await ask(2, "session/new", { cwd, mcpServers: [] });
    const sessionId = typeof result === "object" && result.sessionId;
    await ask(3, "session/prompt", { sessionId, prompt: [{ type: "text", text }] });
    return reply;
  },
};

/** Starts the harness, runs one turn, closes its stdin and waits for it to exit. Gives every line that it wrote. */
export async function driveDirectly(lab: Lab, harness: Harness, prompt: string) {
  const { env, project } = lab.facts;
  // In a session of its own, as under Reins, since Linux may share out the CPU by session.
  const child = spawn(harness.id, harness.args, {
    env,
    cwd: project,
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const exited = once(child, "exit");
  const output = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const lines: string[] = [];
  const wire: Wire = {
    send: (message) => child.stdin.write(`${JSON.stringify(message)}\n`),
    async until(fits) {
      for (let line = await output.next(); !line.done; line = await output.next()) {
        lines.push(line.value);
        const message: Message = JSON.parse(line.value);
        if (message.error || message.is_error || message.method === "error") throw new Error(line.value);
        if (fits(message)) return message;
      }
      throw new Error(`${harness.name} ended in mid-turn`);
    },
  };
  try {
    return { reply: await harness.converse(wire, prompt, project), lines };
  } finally {
    child.stdin.end();
    await exited;
  }
}
