// The command table of `reins serve`, without a page.

interface Frame {
  id: number;
  ok?: unknown;
  item?: unknown;
  error?: { message: string };
}

export class Socket {
  private readonly listeners = new Map<number, (frame: Frame) => void>();

  private constructor(private readonly socket: WebSocket) {
    socket.onmessage = ({ data }) => {
      const frame: Frame = JSON.parse(data);
      this.listeners.get(frame.id)?.(frame);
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
    return this.ask(command, args, ({ item }) => (item === undefined ? undefined : pick(item as Item)));
  }

  close() {
    this.socket.close();
  }

  private ask<T>(command: string, args: object, pick: (frame: Frame) => T | undefined): Promise<T> {
    const id = this.listeners.size + 1;
    this.socket.send(JSON.stringify({ id, command, args }));
    return new Promise((resolve, reject) => {
      this.listeners.set(id, (frame) => {
        if (frame.error) return reject(new Error(frame.error.message));
        const picked = pick(frame);
        if (picked !== undefined) resolve(picked);
      });
    });
  }
}
