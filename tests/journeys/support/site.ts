import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Serves on loopback until the test ends, and gives the origin. */
export async function serve(answer: RequestListener) {
  const server = createServer(answer);
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export interface StandIn {
  url: string;
  /** Each page's path, followed by its referrer. */
  requested: string[];
  reports: Record<string, unknown>;
}

/** A page on loopback that stands in for a chat site. Its scripts can `report(name, value)`. */
export async function standIn(page: () => string): Promise<StandIn> {
  const requested: string[] = [];
  const reports: Record<string, unknown> = {};
  const origin = await serve(async (request, response) => {
    if (request.method === "POST") {
      Object.assign(reports, JSON.parse(await text(request)));
      response.end();
      return;
    }
    if (request.url !== "/favicon.ico") requested.push(`${request.url}${request.headers.referer ?? ""}`);
    response.setHeader("Content-Type", "text/html; charset=utf-8");
    response.setHeader("Cache-Control", "no-store");
    response.end(`<!doctype html><script>
      let reported = Promise.resolve();
      const report = (name, value) =>
        (reported = reported.then(() => fetch("/", { method: "POST", body: JSON.stringify({ [name]: value }) })));
    </script>${page()}`);
  });
  return { url: `${origin}/`, requested, reports };
}
