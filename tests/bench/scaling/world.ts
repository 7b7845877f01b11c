// A home and a project of one size, with `reins serve` on them, and what an operation on them is.

import { execFile } from "node:child_process";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { binary, type Lab } from "../../journeys/support/programs";
import { Socket } from "../support/socket";

/** The targets are for 1. Less is for trying the benchmark out. */
const SHARE = Number(process.env.SCALING_SHARE ?? 1);
const SCRIBE = join(import.meta.dirname, "../support/scribe.mjs");

export const CONFIG = { harness: "scribe", model: null, effort: null, access: "ask", plan: false };

export interface Operation {
  name: string;
  /** What is ten times as much. */
  against: string;
  /** How its job grows with that. */
  job: "constant" | "linear";
  /** For one that is slow, or cannot be done twice. It then has no round to warm up. */
  rounds?: number;
  /** Makes what it needs, and gives what is timed. That must fail unless it has done its job. */
  prepare(world: World): Timed | Promise<Timed>;
}

type Timed = (round: number) => Promise<unknown>;

interface Update {
  event: { type: string; turn?: number; status?: string };
}

export const promptOf = (text: string) => ({ text, images: [], pastes: [], chips: [] });

export function write(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export class World {
  private constructor(
    readonly lab: Lab,
    readonly socket: Socket,
    /** 1 for the usual size, and 10 for the big one. */
    readonly times: number,
  ) {}

  static async open(lab: Lab, times: number): Promise<World> {
    const made = join(lab.facts.root, "history");
    await promisify(execFile)(binary("reins-history"), ["--sized", made, `${Math.round(1000 * SHARE) * times}`]);
    renameSync(join(made, "home"), `${lab.facts.env.REINS_HOME}`);
    // One would begin in the middle of some measurement.
    writeFileSync(lab.settingsFile, "automatic_backups = false\n");
    await lab.reins("harness", "add", CONFIG.harness, "--", "node", SCRIBE);
    await lab.serve();
    return new World(lab, await Socket.open(lab.url), times);
  }

  /** The project of the long session, which has no files. */
  get smallProject() {
    return join(this.lab.facts.root, "history/projects/storefront");
  }

  /** How many of something this world has, if the usual one has this many and they take long to make. */
  costly = (usual: number) => Math.ceil(usual * SHARE) * this.times;

  call = <T>(command: string, args: object) => this.socket.call<T>(command, args);

  async newSession(cwd: string) {
    return (await this.call<{ id: string }>("session_create", { cwd, config: CONFIG })).id;
  }

  /** Runs a turn to its end, and gives its number. */
  async turn(session: string, start: () => Promise<number>): Promise<number> {
    const { seq } = await this.call<{ seq: number }>("session_page", { session, before: null, limit: 0 });
    const turn = await start();
    const end = await this.socket.first("session_watch", { session, after: seq }, (updates: Update[]) =>
      updates.find(({ event }) => event.type === "turn_ended" && event.turn === turn),
    );
    if (end.event.status !== "completed") throw new Error(`The turn did not complete: ${JSON.stringify(end)}`);
    return turn;
  }

  /** A turn that writes this word to `note.txt`. */
  note = (session: string, word: string) =>
    this.turn(session, () => this.call("session_send", { session, prompt: promptOf(`Write ${word}`) }));
}
