// Another program at the home's database. Node 20 has no SQLite, and Python does.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { Rig } from "./rig";

const OPEN = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1], isolation_level=None, timeout=30)";

const python = (rig: Rig, code: string) => ["-c", `${OPEN}; ${code}`, join(rig.home, "reins.db")];

/** Gives the first number of the statement's result, or 0. */
export function sql(rig: Rig, statement: string) {
  const program = python(rig, "print((db.execute(sys.argv[2]).fetchone() or [0])[0])");
  return Number(execFileSync("python3", [...program, statement], { encoding: "utf8" }));
}

/** Holds the lock for writing while the work lasts. */
export async function whileLocked(rig: Rig, work: () => Promise<unknown>) {
  const holder = spawn("python3", python(rig, "db.execute('BEGIN IMMEDIATE'); print(flush=True); sys.stdin.read()"));
  await once(holder.stdout, "data");
  await work().finally(() => holder.stdin.end());
}
