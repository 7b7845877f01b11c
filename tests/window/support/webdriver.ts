// As much of W3C WebDriver as the journeys and benchmarks use. Elements are named by XPath, and looked up anew for
// each action, so none goes stale.

const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";
const PATIENCE_MS = 45_000;
const POLL_MS = 25;

/** What an element answers while the page is still getting it ready. */
const NOT_YET = ["no such element", "stale element reference", "element not interactable", "element click intercepted"];

class WebDriverError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(`${code}: ${message}`);
  }
}

async function call<T>(method: "GET" | "POST", url: string, body?: object): Promise<T> {
  const response = await fetch(url, { method, body: JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) });
  const { value } = (await response.json()) as { value: T & { error: string; message: string } };
  if (!response.ok) throw new WebDriverError(value.error, value.message);
  return value;
}

/** Tries an action again for as long as it fails in a way that may pass. */
async function patiently<T>(what: string, mayPass: (error: unknown) => boolean, action: () => Promise<T>) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await action();
    } catch (cause) {
      if (!mayPass(cause) || Date.now() > deadline) throw new Error(`Could not ${what}`, { cause });
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }
}

export interface Size {
  width: number;
  height: number;
}

export class WebDriver {
  private constructor(private readonly session: string) {}

  /** Has the server at `url`, which may still be starting, launch a program and attach to its webview. */
  static async launch(url: string, binary: string): Promise<WebDriver> {
    const isRefused = (error: unknown) => error instanceof TypeError;
    await patiently("reach WebKitWebDriver", isRefused, () => call("GET", `${url}/status`));
    // The driver would force the fading scroll bars that Reins turns off where there is no GPU.
    const capabilities = { alwaysMatch: { "webkitgtk:browserOptions": { binary, useOverlayScrollbars: false } } };
    const { sessionId } = await call<{ sessionId: string }>("POST", `${url}/session`, { capabilities });
    return new WebDriver(`${url}/session/${sessionId}`);
  }

  click = (xpath: string) => this.act(xpath, "click", {});

  /** Presses a key for each character. */
  type = (xpath: string, text: string) => this.act(xpath, "value", { text });

  /** Runs a function in the page. It travels as source, so it can use nothing but its arguments. */
  evaluate<Args extends unknown[], T>(script: (...args: Args) => T, ...args: Args): Promise<Awaited<T>> {
    return call("POST", `${this.session}/execute/sync`, { script: `return (${script})(...arguments)`, args });
  }

  /** The text of every element or attribute that matches. */
  texts(xpath: string): Promise<string[]> {
    return this.evaluate((xpath) => {
      const found = document.evaluate(xpath, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      return Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index)?.textContent ?? "");
    }, xpath);
  }

  size = (): Promise<Size> => this.evaluate(() => ({ width: innerWidth, height: innerHeight }));

  async resize(size: Size) {
    await call("POST", `${this.session}/window/rect`, size);
  }

  async movePointer(x: number, y: number) {
    const actions = [{ type: "pointer", id: "mouse", actions: [{ type: "pointerMove", x, y }] }];
    await call("POST", `${this.session}/actions`, { actions });
  }

  async screenshot(): Promise<Buffer> {
    // With no compositing, WebKitGTK answers only once it has painted something, which an idle page never does.
    await this.evaluate(() => void document.body.animate({ opacity: [1, 0.999] }, 1000));
    return Buffer.from(await call<string>("GET", `${this.session}/screenshot`), "base64");
  }

  private act(xpath: string, action: string, body: object): Promise<void> {
    const isEarly = (error: unknown) => error instanceof WebDriverError && NOT_YET.includes(error.code);
    return patiently(`send ${action} to ${xpath}`, isEarly, async () => {
      const query = { using: "xpath", value: xpath };
      const element = await call<Record<typeof ELEMENT, string>>("POST", `${this.session}/element`, query);
      await call("POST", `${this.session}/element/${element[ELEMENT]}/${action}`, body);
    });
  }
}
