import { commands, type ReinsError } from "./bindings";
import { Channel } from "./channel";
import { toReinsError } from "./errors";

const RETRY_PAUSE = 1000;

/**
 * Keeps a stream open until the returned function is called. `open` is called again whenever the stream breaks;
 * `onHealth` is told of the break, and gets null once the stream is open.
 */
export function watch<T>(
  open: (channel: Channel<T>) => Promise<number>,
  onItem: (item: T) => void,
  onHealth?: (error: ReinsError | null) => void,
): () => void {
  let stopped = false;
  let stream: number | undefined;
  let timer: number | undefined;

  function close() {
    // This fails only when the connection is gone, and the stream with it.
    if (stream !== undefined) commands.streamClose(stream).catch(() => {});
    stream = undefined;
  }

  function retry(cause: unknown) {
    close();
    if (stopped) return;
    onHealth?.(toReinsError(cause));
    timer = setTimeout(start, RETRY_PAUSE);
  }

  function start() {
    open(new Channel<T>((item) => stopped || onItem(item), retry)).then((id) => {
      stream = id;
      if (stopped) close();
      else onHealth?.(null);
    }, retry);
  }

  start();
  return () => {
    stopped = true;
    clearTimeout(timer);
    close();
  };
}
