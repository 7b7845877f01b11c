// A bus of the test's own, with stand-ins for the desktop's services on it.

import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { expect } from "vitest";
import { binary, ended } from "../../journeys/support/programs";

/** It names no folder of services, so the bus starts none of the machine's. */
const config = (socket: string) => `<busconfig>
  <listen>unix:path=${socket}</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`;

export class Services {
  /** What the stand-ins have printed and `heard` has not yet passed. */
  private readonly lines: string[] = [];
  private readonly mock: ChildProcess;

  private constructor(
    private readonly bus: ChildProcess,
    private readonly address: string,
  ) {
    const mock = spawn(binary("examples/mock-desktop"), [address], { env: {}, stdio: ["pipe", "pipe", "inherit"] });
    createInterface({ input: mock.stdout }).on("line", (line) => this.lines.push(line));
    this.mock = mock;
  }

  static async open(folder: string): Promise<Services> {
    const file = join(folder, "bus.conf");
    writeFileSync(file, config(join(folder, "bus")));
    const bus = spawn("dbus-daemon", ["--nofork", "--print-address", `--config-file=${file}`], {
      env: { PATH: process.env.PATH },
      stdio: ["ignore", "pipe", "ignore"],
    });
    const [address] = await once(createInterface({ input: bus.stdout }), "line");
    const services = new Services(bus, address);
    await services.heard("ready");
    return services;
  }

  get env() {
    return { DBUS_SESSION_BUS_ADDRESS: this.address, DBUS_SYSTEM_BUS_ADDRESS: this.address };
  }

  /** Waits for a line that starts so, takes it, and gives the rest of it. */
  async heard(start: string): Promise<string> {
    const index = () => this.lines.findIndex((line) => line.startsWith(start));
    await expect.poll(index, { message: start }).not.toBe(-1);
    return this.lines.splice(index(), 1).join().slice(start.length).trim();
  }

  async do(command: "click" | "tray" | "no tray") {
    this.mock.stdin?.write(`${command}\n`);
    await this.heard(command);
  }

  /** Calls a method of a tray icon's menu. */
  async menu(icon: string, method: string, ...args: string[]): Promise<string> {
    const target = ["--address", this.address, "--dest", icon, "--object-path", "/MenuBar"];
    const call = ["call", ...target, "--method", `com.canonical.dbusmenu.${method}`, "--", ...args];
    return (await promisify(execFile)("gdbus", call)).stdout;
  }

  async close() {
    for (const child of [this.mock, this.bus]) {
      child.kill();
      await ended(child);
    }
  }
}
