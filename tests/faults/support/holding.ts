// Other processes of the same home that keep Reins waiting.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { type Rig, write } from "./rig";

/** Holds one of the home's lock files while the work lasts. */
export async function holding(rig: Rig, file: string, how: "shared" | "exclusive", work: () => Promise<unknown>) {
  const holder = spawn("flock", [`--${how}`, join(rig.home, file), "sh", "-c", "echo; cat"]);
  await once(holder.stdout, "data");
  await work().finally(() => holder.stdin.end());
  await once(holder, "exit");
}

/** While the work lasts, the server answers its peers as usual, but never hears this command of theirs. */
export async function deafTo(rig: Rig, command: string, work: () => Promise<unknown>) {
  const folder = join(rig.home, "run/peers");
  const file = join(folder, `${readdirSync(folder).find((name) => name.endsWith(".json"))}`);
  const card = JSON.parse(readFileSync(file, "utf8"));
  const relay = createServer((peer) => {
    const server = connect(card.socket).on("error", () => peer.destroy());
    server.pipe(peer);
    peer.on("data", (data) => data.includes(`"${command}"`) || server.write(data));
    peer.on("error", () => {}).on("close", () => server.destroy());
  });
  await once(relay.listen(rig.beside("relay")), "listening");
  write(file, JSON.stringify({ ...card, socket: relay.address() }));
  await work().finally(() => relay.close());
}
