// The command table of `reins serve`, without a page.

interface Frame {
  id: number;
  ok?: unknown;
  item?: unknown;
  error?: { message: string };
}

interface Ending {
  type: string;
  error?: { message: string };
}

export class Socket {
  private readonly listeners = new Map<number, (frame: Frame) => void>();

  private constructor(private readonly socket: WebSocket) {
    socket.onmessage = ({ data }) => {
      const frame: Frame = JSON.parse(data);
      this.listeners.get(frame.id)?.(frame);
    };
    socket.onclose = () => {
      for (const [id, listener] of this.listeners) listener({ id, error: { message: "The connection was closed" } });
    };
  }

  /** `url` is the one that `reins serve` prints. */
  static open(url: string): Promise<Socket> {
    const { host, hash } = new URL(url);
    const socket = new WebSocket(`ws://${host}/ws`, ["reins", new URLSearchParams(hash.slice(1)).get("token") ?? ""]);
    return new Promise((resolve, reject) => {
      socket.onopen = () => resolve(new Socket(socket));
      socket.onerror = () => reject(new Error(`${host} refused the connection`));
    });
  }

  async call<T>(command: string, args: object): Promise<T> {
    return (await this.ask(command, args, (frame) => frame)).ok as T;
  }

  /** Reads a stream until `pick` finds something in one of its items. */
  first<Item, T>(command: string, args: object, pick: (item: Item) => T | undefined): Promise<T> {
    const stream = this.listeners.size + 1;
    const found = this.ask(command, args, ({ item }) => (item === undefined ? undefined : pick(item as Item)));
    return found.finally(() => this.socket.send(JSON.stringify({ id: 0, command: "stream_close", args: { stream } })));
  }

  /** Reads a job's stream, and gives its item of the type "done". */
  async done<T>(command: string, args: object): Promise<T> {
    const isLast = ({ type }: Ending) => type === "done" || type === "failed";
    const last = await this.first(command, args, (item: Ending) => (isLast(item) ? item : undefined));
    if (last.error) throw new Error(last.error.message);
    return last as T;
  }

  close() {
    this.socket.close();
  }

  private ask<T>(command: string, args: object, pick: (frame: Frame) => T | undefined): Promise<T> {
    const id = this.listeners.size + 1;
    this.socket.send(JSON.stringify({ id, command, args }));
    return new Promise((resolve, reject) => {
      this.listeners.set(id, (frame) => {
        if (frame.error) return reject(new Error(frame.error.message, { cause: frame.error }));
        const picked = pick(frame);
        if (picked !== undefined) resolve(picked);
      });
    });
  }
}
