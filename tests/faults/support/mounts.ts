// Small and read-only disks, in a mount namespace that nothing else sees. It needs no root.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, rmSync, writeSync } from "node:fs";
import { test as base } from "./rig";

const PRIVATE = ["--user", "--map-root-user", "--mount"];

export class Mounts {
  readonly enter: string[];

  constructor(private readonly holder: number) {
    this.enter = ["nsenter", `--target=${holder}`, "--user", "--mount", "--preserve-credentials"];
  }

  run(...command: string[]) {
    execFileSync("env", [...this.enter, ...command]);
  }

  /** Puts a disk of this size under a folder, with what the folder holds. */
  shrink(folder: string, megabytes: number) {
    const move = 'cd "$1" && mount -t tmpfs -o "size=$2m" small "$1" && cp -a . "$1"';
    this.run("sh", "-c", move, "sh", folder, `${megabytes}`);
  }

  /** Until `umount`. What is open already can still be written. */
  protect(folder: string) {
    this.run("mount", "--bind", "-o", "ro", folder, folder);
  }

  /** The path by which this process reaches a file as it is inside. */
  inside = (path: string) => `/proc/${this.holder}/root${path}`;

  /** Takes all the room of a folder's disk but `spare` bytes, and gives a function that frees it. */
  fill(folder: string, spare = 0) {
    const path = this.inside(`${folder}/ballast`);
    const [file, block] = [openSync(path, "a"), Buffer.alloc(4096, 1)];
    // A limit, should the folder not be on a small disk after all.
    let blocks = 0;
    try {
      for (; blocks < 32_768; blocks++) writeSync(file, block);
      throw new Error(`${folder} is not on a small disk`);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
    } finally {
      closeSync(file);
    }
    execFileSync("truncate", [`--size=-${spare}`, path]);
    return () => rmSync(path);
  }
}

/** Its `reins` runs in the namespace. */
export const test = base.extend<{ mounts: Mounts }>({
  async mounts({ rig, skip }, use) {
    skip(spawnSync("unshare", [...PRIVATE, "true"]).status !== 0, "this system allows no user and mount namespaces");
    const holder = spawn("unshare", [...PRIVATE, "sh", "-c", "echo ready && exec cat"]);
    await once(holder.stdout, "data");
    const mounts = new Mounts(holder.pid ?? 0);
    rig.lab.under = [...mounts.enter, "env", `--chdir=${rig.project}`];
    await use(mounts);
    await rig.kill();
    holder.stdin.end();
    await once(holder, "exit");
  },
});
