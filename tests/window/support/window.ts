// The window as a user handles it.

import { expect } from "vitest";
import type { WebDriver } from "./webdriver";

const CONTROL_A = "\uE009a";
const ENTER = "\uE007";

export const marked = (testId: string) => `//*[@data-testid="${testId}"]`;

/** A button by its label or its words. */
const button = (name: string) => `//button[not(@disabled)][@aria-label="${name}" or .//text()="${name}"]`;

/** The whole window, or a part of it. */
class Region {
  constructor(
    readonly page: WebDriver,
    protected readonly root = "",
  ) {}

  press = (name: string) => this.page.click(this.root + button(name));

  /** Expects something of the texts of all that matches, and waits until it holds. */
  texts = (xpath: string) => expect.poll(() => this.page.texts(this.root + xpath), { message: this.root + xpath });

  /** Waits until something that matches holds these words. */
  shows = (xpath: string, words: string) => this.texts(xpath).toContainEqual(expect.stringContaining(words));

  /** Chooses from the menu whose button's label starts so. */
  async choose(menu: string, choice: string) {
    await this.page.click(`${this.root}//button[starts-with(@aria-label, "${menu}")]`);
    await this.page.click(`//*[@role="menuitemradio"][.//text()="${choice}"]`);
    await expect.poll(() => this.page.texts('//*[@role="menu"]')).toEqual([]);
  }
}

class Pane extends Region {
  async send(prompt: string) {
    await this.page.type(`${this.root}//*[@data-composer]`, prompt + ENTER);
    await this.shows(marked("item-prompt"), prompt);
  }

  /** Waits until the turns stand so, oldest first. */
  turnsAre = (...statuses: string[]) => this.texts(`${marked("turn-end")}/@data-status`).toEqual(statuses);
}

export class Window extends Region {
  /** Panes count from 0 in the order in which they were made. */
  pane = (index: number) => new Pane(this.page, `(${marked("pane")})[${index + 1}]`);

  async openProject(path: string) {
    await this.press("Open a project");
    const field = '//input[@aria-label="Folder path"]';
    // It starts with the home folder. Control stays down until the end of the call.
    await this.page.type(`${field}[@value!=""]`, CONTROL_A);
    await this.page.type(field, path + ENTER);
    await this.texts('//*[@role="dialog"]').toEqual([]);
  }
}
