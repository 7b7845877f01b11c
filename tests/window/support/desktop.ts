// A screen of its own, and the real app on it.

import { type ChildProcess, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { ended } from "../../journeys/support/programs";
import { childrenOf, isAlive } from "./processes";
import { WebDriver } from "./webdriver";

/** Below the system's own pool, from which another program could be given it before the driver listens. */
async function freePort(): Promise<number> {
  const port = randomInt(12_000, 20_000);
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
  } catch {
    return freePort();
  }
  await once(server.close(), "close");
  return port;
}

async function stop(child: ChildProcess) {
  child.kill();
  await ended(child);
}

export class Screen {
  private constructor(
    private readonly server: ChildProcess,
    readonly display: string,
  ) {}

  static async open(): Promise<Screen> {
    // Xvfb picks a free display, and writes its number once it takes connections.
    const args = ["-displayfd", "3", "-screen", "0", "1920x1200x24", "-nolisten", "tcp", "-noreset"];
    const server = spawn("Xvfb", args, { stdio: ["ignore", "ignore", "ignore", "pipe"] });
    const number = await new Promise<string>((resolve, reject) => {
      createInterface({ input: server.stdio[3] as Readable }).once("line", resolve);
      server.once("error", reject);
      server.once("exit", (code) => reject(new Error(`Xvfb ended with ${code} before it was ready`)));
    });
    return new Screen(server, `:${number}`);
  }

  close = () => stop(this.server);
}

/** One launch of a Tauri program, under a WebKitWebDriver of its own. */
export class App {
  private constructor(
    private readonly server: ChildProcess,
    readonly pid: number,
    readonly page: WebDriver,
  ) {}

  /** `env` is the program's whole environment, apart from the screen. */
  static async launch(binary: string, screen: Screen, env: Record<string, string>): Promise<App> {
    const port = await freePort();
    const server = spawn("WebKitWebDriver", [`--port=${port}`], {
      cwd: env.HOME,
      stdio: ["ignore", "ignore", "inherit"],
      env: {
        // GTK would otherwise start a session bus, which outlives the app.
        DBUS_SESSION_BUS_ADDRESS: "disabled:",
        // A test asks nothing of the machine's own services.
        DBUS_SYSTEM_BUS_ADDRESS: "disabled:",
        ...env,
        DISPLAY: screen.display,
        TAURI_WEBVIEW_AUTOMATION: "true",
        NO_AT_BRIDGE: "1",
      },
    });
    await once(server, "spawn");
    const launched = () => (server.pid === undefined ? [] : childrenOf(server.pid));
    try {
      const page = await WebDriver.launch(`http://127.0.0.1:${port}`, binary);
      const [pid] = launched();
      if (pid === undefined) throw new Error(`${binary} ended at once`);
      return new App(server, pid, page);
    } catch (error) {
      for (const pid of launched()) process.kill(pid, "SIGKILL");
      await stop(server);
      throw error;
    }
  }

  /** `kill -9`, for the app's own process alone. */
  kill() {
    if (isAlive(this.pid)) process.kill(this.pid, "SIGKILL");
  }

  async close() {
    this.kill();
    await stop(this.server);
  }
}
