// The transport of `reins serve`: JSON frames over one WebSocket.

import type { ReinsError } from "./bindings";
import type { Channel, Transport } from "./channel";
import { type Connection, useConnection } from "./connection";
import { disconnected } from "./errors";

const TOKEN_KEY = "reins.token";
const LONGEST_PAUSE = 3000;

type Frame = { id: number } & ({ ok: unknown } | { error: ReinsError } | { item: unknown });
type Call = { resolve(value: unknown): void; reject(error: ReinsError): void };

const tokenInAddress = () => new URLSearchParams(location.hash.slice(1)).get("token");

/** Moves the token out of the address bar, where it would be bookmarked or seen, and keeps it for reloads. */
export function takeToken(): string | null {
  const token = tokenInAddress();
  if (token) {
    sessionStorage.setItem(TOKEN_KEY, token);
    history.replaceState(null, "", location.pathname);
  }
  // Pasting a new link over the old one changes only the fragment, which loads nothing by itself.
  addEventListener("hashchange", () => tokenInAddress() && location.reload());
  return sessionStorage.getItem(TOKEN_KEY);
}

const serverIsUp = () =>
  fetch("/health", { cache: "no-store" }).then(
    (response) => response.ok,
    () => false,
  );

export function socketTransport(token: string | null): Transport {
  const calls = new Map<number, Call>();
  const streams = new Map<number, Channel<unknown>>();
  /** Frames from before the first connection. Later, a call fails at once while the link is down. */
  const unsent: string[] = [];
  let socket: WebSocket | undefined;
  let lastId = 0;

  function receive(frame: Frame) {
    if ("item" in frame) return streams.get(frame.id)?.onItem(frame.item);
    const call = calls.get(frame.id);
    calls.delete(frame.id);
    if (!("error" in frame)) return call?.resolve(frame.ok);
    const stream = streams.get(frame.id);
    streams.delete(frame.id);
    if (call) call.reject(frame.error);
    else stream?.onBroken(frame.error);
  }

  function fail(connection: Connection) {
    useConnection.setState(connection, true);
    unsent.length = 0;
    for (const id of new Set([...calls.keys(), ...streams.keys()])) receive({ id, error: disconnected() });
  }

  function connect(token: string, pause: number, serverWasUp: boolean) {
    let opened = false;
    socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws`, ["reins", token]);
    socket.onmessage = ({ data }: MessageEvent<string>) => receive(JSON.parse(data));
    socket.onopen = () => {
      opened = true;
      for (const frame of unsent.splice(0)) socket?.send(frame);
      useConnection.setState("open", true);
    };
    socket.onclose = async () => {
      // A browser hides why an upgrade failed. If the server was up both before and after, it refused the token.
      const up = !opened && (await serverIsUp());
      if (up && serverWasUp) return fail("wrong_token");
      fail("lost");
      const next = opened || up ? 200 : Math.min(pause * 2, LONGEST_PAUSE);
      setTimeout(connect, next, token, next, up);
    };
  }

  useConnection.setState("connecting", true);
  if (!token) fail("no_token");
  // Other characters cannot be sent as a subprotocol, and no token of ours has them.
  else if (!/^[\w.~-]+$/.test(token)) fail("wrong_token");
  else connect(token, 200, true);

  return (command, args, channel) =>
    new Promise((resolve, reject) => {
      const connection = useConnection.getState();
      if (connection !== "open" && connection !== "connecting") return reject(disconnected());
      const id = ++lastId;
      calls.set(id, { resolve, reject });
      if (channel) streams.set(id, channel);
      if (command === "stream_close") streams.delete(Number(args.stream));
      const frame = JSON.stringify({ id, command, args });
      if (connection === "open") socket?.send(frame);
      else unsent.push(frame);
    });
}
