// A lab whose `reins` runs in bad surroundings, and the command table of its server.

import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test as base, expect } from "vitest";
import type { ReinsError, Session, SessionPage, Turn } from "../../../ui/src/kernel/bindings";
import { Socket } from "../../bench/support/socket";
import { binary, Lab } from "../../journeys/support/programs";
import { statOf, workingIn } from "../../window/support/processes";

/** Reins said no, as against crashing or hanging. */
export class Refusal extends Error {
  constructor(
    readonly error: Pick<ReinsError, "message"> & Partial<ReinsError>,
    readonly printed = "",
  ) {
    super(`${error.message}. ${error.hint ?? ""}`);
  }
}

/** Expects the work to be refused, and gives the error. */
export async function refusal(work: Promise<unknown>) {
  try {
    await work;
  } catch (thrown) {
    if (thrown instanceof Refusal) return thrown.error;
    throw thrown;
  }
  throw new Error("It was not refused");
}

export const promptOf = (text: string) => ({ text, images: [], pastes: [], chips: [] });

export const configOf = (harness: string) => ({
  harness,
  account: null,
  model: null,
  effort: null,
  access: "full",
  plan: false,
});

export function write(path: string, content: string | Buffer) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** Only there to end a command that would otherwise wait for ever. */
const DEADLINE = 60_000;

export class Rig {
  readonly project: string;
  readonly home: string;
  deadline = DEADLINE;
  private socket: Socket | undefined;

  constructor(readonly lab: Lab) {
    this.project = lab.facts.project;
    this.home = `${lab.facts.env.REINS_HOME}`;
  }

  /** A path in the lab, outside the project and the home. */
  beside = (name: string) => join(this.lab.facts.root, name);

  /** Runs `reins --json`, and gives what it printed. */
  reins(...args: string[]): Promise<string> {
    const [program = "", ...words] = [...this.lab.under, binary("reins"), "--json", ...args];
    const { env, root } = this.lab.facts;
    const options = {
      env,
      cwd: this.project,
      timeout: this.deadline,
      killSignal: "SIGKILL",
      maxBuffer: 2 ** 29,
    } as const;
    return new Promise((resolve, reject) => {
      const child = execFile(program, words, options, (failure, stdout, stderr) => {
        if (!failure) return resolve(stdout);
        if (failure.code !== 1 && failure.code !== 2) {
          return reject(new Error(`reins ended with ${failure.code ?? failure.signal}: ${stderr.slice(-500)}`));
        }
        const last = stderr.trim().split("\n").at(-1) ?? "";
        const report = { message: stdout.replaceAll(root, "") + stderr };
        reject(new Refusal(last.startsWith('{"error"') ? JSON.parse(last).error : report, stdout));
      });
      child.stdin?.end();
    });
  }

  async json<T>(...args: string[]): Promise<T> {
    return JSON.parse(await this.reins(...args));
  }

  addBadHarness = () => this.reins("harness", "add", "bad", "--", ...this.lab.facts.badHarness);

  /** The first use starts the server. */
  async connect() {
    if (!this.lab.url) await this.lab.serve();
    this.socket ??= await Socket.open(this.lab.url);
    return this.socket;
  }

  async call<T>(command: string, args: object = {}): Promise<T> {
    return (await this.connect()).call<T>(command, args).catch((error: Error & { cause: ReinsError }) => {
      throw error.cause.code ? new Refusal(error.cause) : error;
    });
  }

  /** Ends the server with no chance to save anything. The next call starts another. */
  async kill() {
    await this.lab.kill();
    this.lab.url = "";
    this.socket = undefined;
  }

  async session(harness = "reins") {
    return (await this.call<Session>("session_create", { cwd: this.project, config: configOf(harness) })).id;
  }

  page = (session: string) => this.call<SessionPage>("session_page", { session, before: null, limit: 200 });

  send = (session: string, text: string) => this.call<number>("session_send", { session, prompt: promptOf(text) });

  /** Waits until the end of the latest turn is in the log. */
  async ended(session: string): Promise<Turn> {
    const latest = async () => (await this.page(session)).turns.at(-1) as Turn;
    await expect.poll(async () => (await latest()).status, { timeout: DEADLINE }).not.toBe("running");
    return latest();
  }

  async turn(session: string, text: string) {
    await this.send(session, text);
    return this.ended(session);
  }

  /** The texts of the saved items of one kind. */
  async texts(session: string, type: "prompt" | "message" | "tool") {
    return (await this.page(session)).items.filter(({ item }) => item.kind.type === type).map(({ text }) => text);
  }

  async notices(session: string) {
    return (await this.page(session)).items.flatMap(({ item }) =>
      item.kind.type === "notice" ? item.kind.notice : [],
    );
  }

  /** All that the model was last sent, as JSON. */
  async lastRequest() {
    const requests = (await (await fetch(`${this.lab.facts.env.MODEL_URL}/requests`)).json()) as { body: unknown }[];
    return JSON.stringify(requests.at(-1)?.body);
  }

  /** Lets every reply that the model holds open go on. */
  release = () => fetch(`${this.lab.facts.env.MODEL_URL}/release`, { method: "POST" });

  /** The processes that work in the lab, but for the server. */
  strays = () => workingIn(this.lab.facts.root).filter((pid) => pid !== this.lab.server?.pid);

  /** A server that spun would use all of a second in each second. */
  async expectNoSpinning() {
    const ticks = () =>
      statOf(this.lab.server?.pid ?? 0)
        .slice(11, 13)
        .reduce((sum, part) => sum + Number(part), 0);
    const before = ticks();
    await new Promise((resolve) => setTimeout(resolve, 2000));
    expect(ticks() - before, "hundredths of a second of processor time").toBeLessThan(25);
  }

  async expectSound() {
    expect(await this.json("storage", "check")).toMatchObject({ problems: [] });
  }
}

export const test = base.extend<{ rig: Rig }>({
  async rig({ skip }, use) {
    skip(process.platform !== "linux", "the faults are made with Linux's own tools");
    const lab = await Lab.open(["reins"]);
    await use(new Rig(lab));
    await lab.close();
  },
});
