// Servers on loopback that last until the test ends.

import { once } from "node:events";
import { createServer, type RequestListener, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished } from "vitest";

async function listen(listener: RequestListener) {
  const server = createServer(listener);
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A path that starts with a number is that many redirects from the body. */
export const redirecting = (body: string) =>
  listen(({ url }, response) => {
    const hops = Number(url?.split("/")[1]);
    if (hops) response.writeHead(302, { location: `/${hops - 1}/index.json` }).end();
    else response.end(body);
  });

/** Holds each request until `serve` answers it. */
export async function holding() {
  const held: ServerResponse[] = [];
  const url = await listen((_, response) => held.push(response));
  /** Answers one whenever `atOnce` wait, and gives the most that ever did. */
  async function serve(requests: number, atOnce: number) {
    let most = 0;
    for (let left = requests; left > 0; left--) {
      await expect.poll(() => held.length).toBeGreaterThanOrEqual(Math.min(atOnce, left));
      most = Math.max(most, held.length);
      held.shift()?.end("Done");
    }
    return most;
  }
  return { url, serve };
}
