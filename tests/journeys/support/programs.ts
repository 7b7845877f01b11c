// The real programs that a journey runs: the lab, and `reins` inside it.

import { type ChildProcess, execFile, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

export function binary(name: string): string {
  const folder = process.env.REINS_BIN_DIR;
  if (!folder)
    throw new Error("Set REINS_BIN_DIR to the folder that holds reins and reins-lab, or run cargo xtask test");
  return join(folder, name);
}

/** Starts a program whose first line is JSON, and waits for that line. */
export async function launch<T>(
  name: string,
  args: string[],
  options: SpawnOptions = {},
  under: string[] = [],
): Promise<[ChildProcess, T]> {
  const [program = "", ...words] = [...under, binary(name), ...args];
  const child = spawn(program, words, { ...options, stdio: ["pipe", "pipe", "inherit"] });
  const line = await new Promise<string>((resolve, reject) => {
    createInterface({ input: child.stdout }).once("line", resolve);
    child.once("error", reject);
    child.once("close", (code) => reject(new Error(`${name} ended with ${code} before it was ready`)));
  });
  return [child, JSON.parse(line)];
}

export async function ended(child: ChildProcess) {
  if (child.exitCode === null && child.signalCode === null) await once(child, "exit");
}

interface LabFacts {
  root: string;
  project: string;
  env: Record<string, string>;
  /** The command of an ACP agent that answers "heard: PROMPT", or misbehaves as the prompt's last word says. */
  badHarness: string[];
}

/** A scratch home, a project and a scripted model, with `reins serve` running on them. */
export class Lab {
  url = "";
  /** A command that `reins serve` is run by, such as `prlimit` with its flags. */
  under: string[] = [];
  server: ChildProcess | undefined;

  private constructor(
    private readonly process: ChildProcess,
    readonly facts: LabFacts,
  ) {}

  static async open(harnesses: string[]): Promise<Lab> {
    return new Lab(...(await launch<LabFacts>("reins-lab", harnesses)));
  }

  get settingsFile() {
    return join(`${this.facts.env.REINS_HOME}`, "settings.toml");
  }

  private get options() {
    return { env: this.facts.env, cwd: this.facts.project };
  }

  async serve() {
    const [server, { url }] = await launch<{ url: string }>(
      "reins",
      ["serve", "--port", "0"],
      this.options,
      this.under,
    );
    this.server = server;
    this.url = url;
  }

  /** Ends the server with no chance to tidy up. */
  async kill() {
    this.server?.kill("SIGKILL");
    if (this.server) await ended(this.server);
  }

  /** Runs a `reins` command to its end, and gives what it printed. */
  async reins(...args: string[]): Promise<string> {
    return (await promisify(execFile)(binary("reins"), args, this.options)).stdout;
  }

  /** Writes a session with something of everything in it, as if it had been run in this folder. */
  async showcase(project: string) {
    await promisify(execFile)(
      binary("reins-history"),
      ["--showcase", `${this.facts.env.REINS_HOME}`, project],
      this.options,
    );
  }

  async close() {
    await this.kill();
    this.process.stdin?.end();
    await ended(this.process);
  }
}

/** The prompt that has the scripted model play these steps, one for each reply. */
export const script = (...steps: object[]) => `@script ${JSON.stringify(steps)}`;
