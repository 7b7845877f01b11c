// The interface as a user handles it.

import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";

export const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole("button", { name, exact: true });

/** Expects something of the text of all that a locator matches, and waits until it holds. */
export const textOf = (locator: Locator) => expect.poll(async () => (await locator.allTextContents()).join("\n"));

export const countOf = (locator: Locator) => expect.poll(() => locator.count());

/** A double click whose second half lands on whatever is there once `changed` has come about. */
export async function slowDoubleClick(target: Locator, changed: () => Promise<unknown>) {
  const { mouse } = target.page();
  await target.click();
  await changed();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

export class Pane {
  readonly prompt: Locator;
  readonly timeline: Locator;
  readonly messages: Locator;
  readonly request: Locator;
  readonly title: Locator;

  constructor(readonly root: Locator) {
    this.prompt = root.locator("[data-composer]");
    this.timeline = root.getByRole("log");
    this.messages = root.getByTestId("item-message");
    this.request = root.getByTestId("request");
    this.title = root.getByTestId("pane-title");
  }

  /** Chooses from one of the composer's menus. */
  async choose(picker: "Harness" | "Account" | "Access" | "Effort", choice: string) {
    await button(this.root, new RegExp(`^${picker}: `)).click();
    await this.root
      .page()
      .getByRole("menuitemradio", { name: new RegExp(`^(\\w\\w? )?${choice}`) })
      .click();
    await button(this.root, `${picker}: ${choice}`).waitFor();
    await this.root.page().getByRole("menu").waitFor({ state: "detached" });
  }

  /** Sends a prompt, and waits until it is accepted. */
  async send(text: string) {
    await this.prompt.fill(text);
    await button(this.root, "Send").click();
    await this.root.getByTestId("item-prompt").getByText(text, { exact: true }).last().waitFor();
    await expect.poll(() => this.prompt.inputValue()).toBe("");
  }

  /** Waits until the latest turn stands so. */
  async turnIs(status: "running" | "completed" | "cancelled" | "failed" | "interrupted") {
    await expect.poll(() => this.root.getByTestId("turn-end").last().getAttribute("data-status")).toBe(status);
  }

  async box() {
    const box = await this.root.boundingBox();
    if (!box) throw new Error("The pane is not shown");
    return box;
  }
}

export class Workbench {
  readonly sessions: Locator;
  readonly dialog: Locator;
  readonly settings: Locator;

  constructor(readonly page: Page) {
    this.sessions = page.getByTestId("session-row");
    this.dialog = page.getByRole("dialog");
    this.settings = page.getByRole("main", { name: /^(Settings|设置)$/ });
  }

  /** Panes count from 0 in the order in which they were made, wherever they have been moved. */
  pane(index = 0): Pane {
    return new Pane(this.page.getByTestId("pane").nth(index));
  }

  async openSettings(section: string) {
    if (!(await this.settings.isVisible())) await button(this.page, "Settings").click();
    const navigation = this.settings.getByRole("navigation");
    await button(navigation, "Advanced").waitFor();
    if (!(await button(navigation, section).isVisible())) await button(navigation, "Advanced").click();
    await button(navigation, section).click();
    await this.settings.getByRole("heading", { name: section, level: 1 }).waitFor();
  }

  async openProject(path: string) {
    await button(this.page, "Open a project").click();
    await this.page.getByRole("textbox", { name: "Folder path" }).fill(path);
    await button(this.dialog, "Open").click();
    await this.pane().prompt.and(this.page.locator(":focus")).waitFor();
  }
}
