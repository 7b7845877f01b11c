import type { IncomingMessage } from "node:http";
import { pipeline, Readable } from "node:stream";
import { serve } from "../../journeys/support/site";

/** Gives the address. A body is made only as fast as it is read. */
export const site = (type: string, body: (request: IncomingMessage) => Iterable<string>) =>
  serve((request, response) => {
    request.resume();
    response.setHeader("content-type", type);
    // The reader may hang up, as it does at a limit.
    pipeline(Readable.from(body(request)), response, () => {});
  });
