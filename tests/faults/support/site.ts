import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline, Readable } from "node:stream";
import { onTestFinished } from "vitest";

/** Serves on loopback until the test ends, and gives the address. A body is made only as fast as it is read. */
export async function site(type: string, body: (request: IncomingMessage) => Iterable<string>) {
  const server = createServer((request, response) => {
    request.resume();
    response.setHeader("content-type", type);
    // The reader may hang up, as it does at a limit.
    pipeline(Readable.from(body(request)), response, () => {});
  });
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
