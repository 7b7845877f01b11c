// What Reins does only with enough free space. A tmpfs takes no memory for the part that is empty.

import { randomBytes } from "node:crypto";
import { statfsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Mounts } from "../support/mounts";
import { type Rig, write } from "../support/rig";
import { backUp } from "./cuts/storage";
import { MB } from "./limit";

/** Puts the home on a disk of its own, and gives a function that sets how much of it is free. */
function resizable(rig: Rig, mounts: Mounts) {
  mounts.shrink(rig.home, 1000);
  return (free: number) => {
    const { blocks, bfree, bsize } = statfsSync(mounts.inside(rig.home));
    mounts.run(
      "mount",
      "-t",
      "tmpfs",
      "--options-mode=ignore",
      "-o",
      `remount,size=${(blocks - bfree) * bsize + free}`,
      "small",
      rig.home,
    );
  };
}

export const ROOM: Record<string, (rig: Rig, mounts: Mounts) => Promise<void>> = {
  async "for an automatic backup, 500 MB and twice the home's size"(rig, mounts) {
    const leave = resizable(rig, mounts);
    await rig.turn(await rig.session(), "hello");
    leave(500e6);
    expect(await backUp(rig, mounts.inside(rig.home))).toEqual([]);
    leave(510 * MB);
    expect(await backUp(rig, mounts.inside(rig.home))).toHaveLength(1);
  },

  async "for a snapshot that stores over 2 MB, 256 MB"(rig, mounts) {
    const leave = resizable(rig, mounts);
    const session = await rig.session();
    const whyNone = async (free: number, bytes: number) => {
      leave(free);
      write(join(rig.project, "noise"), randomBytes(bytes));
      return (await rig.turn(session, "hello")).snapshots.no_undo?.type;
    };
    expect(await whyNone(240 * MB, 1.5 * MB)).toBeUndefined();
    expect(await whyNone(240 * MB, 3 * MB)).toBe("disk_full");
    expect(await whyNone(270 * MB, 3 * MB)).toBeUndefined();
  },
};
