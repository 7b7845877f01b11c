// What a program itself uses, leaving out the programs that it starts.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Lab } from "../../journeys/support/programs";
import { childrenOf, isAlive, nameOf, procFile, statOf, threadsOf, treeOf } from "../../window/support/processes";

const SAMPLE_MS = 10;
const SUPERVISOR = "harness-guard";
const TICK_MS = 1000 / Number(execFileSync("getconf", ["CLK_TCK"], { encoding: "utf8" }));
/** Places in what `statOf` gives. */
const STAT = { userTicks: 11, systemTicks: 12, waitStatus: 49 };

/** `sleep` never collects the child that it inherits, so the child's final totals stay readable. */
const RUN_AND_KEEP = 'out=$1; shift; "$@" >"$out" & echo $!; exec sleep infinity';

export interface Usage {
  /** User and system time. */
  cpuMs: number;
  peakBytes: number;
}

/** The kernel keeps the peak, so a sample can miss only what comes after it. */
export const peakOf = (pid: number) => 1024 * Number(/^VmHWM:\s*(\d+)/m.exec(procFile(pid, "status") ?? "")?.[1] ?? 0);

/** From the scheduler's nanoseconds, since a supervisor may use less than one tick. */
function cpuOfLiveThreads(pid: number): number {
  const times = threadsOf(pid).map((id) => Number(procFile(pid, `task/${id}/schedstat`)?.split(" ")[0] ?? 0));
  return sum(times) / 1e6;
}

/** The app and its webview's processes. Each harness is below a supervisor, and both are left out. */
export function windowProcesses(app: number): number[] {
  const own = childrenOf(app).filter((child) => nameOf(child) !== SUPERVISOR);
  return [app, ...own.flatMap(treeOf)];
}

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** Their proportional set size, in bytes. */
export function memoryOf(processes: number[], part: "Pss" | "Pss_File" = "Pss"): number {
  const line = new RegExp(`^${part}:\\s*(\\d+)`, "m");
  const kibibytes = (pid: number) => Number(line.exec(procFile(pid, "smaps_rollup") ?? "")?.[1] ?? 0);
  return 1024 * sum(processes.map(kibibytes));
}

/** Reads their memory. The system may drop cold pages of files at any time, so those count at their highest so far. */
export function windowMemory(app: number): () => number {
  let mostOfFiles = 0;
  return () => {
    const processes = windowProcesses(app);
    const files = memoryOf(processes, "Pss_File");
    mostOfFiles = Math.max(mostOfFiles, files);
    return memoryOf(processes) - files + mostOfFiles;
  };
}

/** The percentage of one core that they use while `work` runs. */
export async function windowLoad(app: number, work: () => Promise<unknown>): Promise<number> {
  const ticksOf = (stat: string[]) => Number(stat[STAT.userTicks] ?? 0) + Number(stat[STAT.systemTicks] ?? 0);
  const ticks = () => sum(windowProcesses(app).map(statOf).map(ticksOf));
  const [before, start] = [ticks(), performance.now()];
  await work();
  return (100 * (ticks() - before) * TICK_MS) / (performance.now() - start);
}

/** Runs a command to its end with its output going to a file. Its supervisors are measured apart. */
export async function measure(lab: Lab, command: string[], outputFile: string) {
  const keeper = spawn("sh", ["-c", RUN_AND_KEEP, "sh", outputFile, ...command], {
    env: lab.facts.env,
    cwd: lab.facts.project,
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    const pid = Number((await once(createInterface({ input: keeper.stdout }), "line"))[0]);
    const supervisors = new Map<number, Usage>();
    let peakBytes = 0;
    // Its first thread may end before the others.
    while (isAlive(pid) || threadsOf(pid).length > 1) {
      peakBytes = Math.max(peakBytes, peakOf(pid));
      for (const child of childrenOf(pid).filter((child) => nameOf(child) === SUPERVISOR)) {
        const before = supervisors.get(child);
        supervisors.set(child, {
          cpuMs: Math.max(before?.cpuMs ?? 0, cpuOfLiveThreads(child)),
          peakBytes: Math.max(before?.peakBytes ?? 0, peakOf(child)),
        });
      }
      await sleep(SAMPLE_MS);
    }
    const stat = statOf(pid).map(Number);
    if (stat[STAT.waitStatus] !== 0) throw new Error(`${command[0]} ended with wait status ${stat[STAT.waitStatus]}`);
    const cpuMs = (Number(stat[STAT.userTicks]) + Number(stat[STAT.systemTicks])) * TICK_MS;
    return { own: { cpuMs, peakBytes }, supervisors: [...supervisors.values()] };
  } finally {
    keeper.kill();
  }
}
