// What Linux's /proc says about processes.

import { readdirSync, readFileSync, readlinkSync } from "node:fs";

/** A process may end between any two reads. */
function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export const procFile = (pid: number, file: string) => unlessGone(() => readFileSync(`/proc/${pid}/${file}`, "utf8"));

export const threadsOf = (pid: number) => unlessGone(() => readdirSync(`/proc/${pid}/task`)) ?? [];

export const openFilesOf = (pid: number) => unlessGone(() => readdirSync(`/proc/${pid}/fd`)) ?? [];

export const executableOf = (pid: number) => unlessGone(() => readlinkSync(`/proc/${pid}/exe`));

/** The fields of `stat` that follow the name, which may hold spaces. The first is the state. */
export const statOf = (pid: number) => procFile(pid, "stat")?.split(") ").at(-1)?.split(" ") ?? [];

export const nameOf = (pid: number) => procFile(pid, "comm")?.trim();

export const isAlive = (pid: number) => !["Z", "X", undefined].includes(statOf(pid)[0]);

export function childrenOf(pid: number): number[] {
  return threadsOf(pid).flatMap((id) => procFile(pid, `task/${id}/children`)?.match(/\d+/g)?.map(Number) ?? []);
}

export const treeOf = (pid: number): number[] => [pid, ...childrenOf(pid).flatMap(treeOf)];

/** Finds also those that have left their parent's tree. */
export function workingIn(folder: string): number[] {
  const all = readdirSync("/proc").map(Number).filter(Number.isInteger);
  return all.filter((pid) => unlessGone(() => readlinkSync(`/proc/${pid}/cwd`))?.startsWith(folder));
}
