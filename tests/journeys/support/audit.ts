// Checks that hold for any screen. Each returns what it found wrong, in words.

import axe from "axe-core";
import type { Page } from "playwright-core";

/** The serious and critical faults that axe finds. */
export async function axeFaults(page: Page): Promise<string[]> {
  // Half-way between two colours, a button has the contrast of neither.
  await page.waitForFunction(() => !document.getAnimations().some((animation) => animation instanceof CSSTransition));
  // Evaluated, since the content policy allows no script tag of ours.
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  // A focus guard of Base UI hands the focus on at once, which axe cannot know.
  const { violations } = await page.evaluate(() =>
    (window as unknown as { axe: typeof axe }).axe.run(
      { exclude: "[data-base-ui-focus-guard]" },
      { resultTypes: ["violations"] },
    ),
  );
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 160)} ${node.failureSummary}`));
}

/** Controls and headings that are cut off with no way to scroll to them, or whose text spills out. */
export const overflows = (page: Page): Promise<string[]> =>
  page.evaluate(() => {
    const SLACK = 2;
    const AXES = [
      { overflow: "overflowX", start: "left", end: "right" },
      { overflow: "overflowY", start: "top", end: "bottom" },
    ] as const;

    function isCutOff(element: Element, { overflow, start, end }: (typeof AXES)[number]): boolean {
      const box = element.getBoundingClientRect();
      for (let parent = element.parentElement; parent; parent = parent.parentElement) {
        const style = getComputedStyle(parent)[overflow];
        if (style === "visible") continue;
        const scrollsSideways = parent.matches("[role=tablist], :has(> pre, > table)");
        if (["auto", "scroll"].includes(style) && (overflow === "overflowY" || scrollsSideways)) return false;
        const frame = parent.getBoundingClientRect();
        if (box[start] < frame[start] - SLACK || box[end] > frame[end] + SLACK) return true;
      }
      return false;
    }

    const spills = (element: Element) =>
      getComputedStyle(element).overflow === "visible" &&
      element.clientWidth > 0 &&
      element.scrollWidth > element.clientWidth + SLACK;

    return [...document.querySelectorAll("button, input, textarea, a, h1, h2, [role=dialog], [role=menu]")]
      .filter((element) => element.checkVisibility({ visibilityProperty: true, opacityProperty: true }))
      .filter((element) => !element.closest("[aria-hidden=true], .sr-only"))
      .filter((element) => spills(element) || AXES.some((axis) => isCutOff(element, axis)))
      .map((element) => `overflow: ${element.outerHTML.slice(0, 240)}`);
  });

/** What moves now, or would when it changes. */
export const motions = (page: Page): Promise<string[]> =>
  page.evaluate(() => {
    const moving = document.getAnimations().map(({ effect }) => (effect as KeyframeEffect).target);
    const eased = [...document.querySelectorAll("body *")].filter((element) => {
      const { transitionDuration, scrollBehavior } = getComputedStyle(element);
      return Number.parseFloat(transitionDuration) > 0 || scrollBehavior === "smooth";
    });
    return [...moving, ...eased].map((element) => `motion: ${element?.outerHTML.slice(0, 160)}`);
  });

/** The focused element, if nothing shows that it has the focus. A field shows it with its caret. */
export const hiddenFocus = (page: Page): Promise<string[]> =>
  page.evaluate(() => {
    const element = document.activeElement;
    if (!(element instanceof HTMLElement) || element === document.body) return [];
    const { outlineStyle, backgroundColor } = getComputedStyle(element);
    const filled = element.matches("[role=separator], [data-highlighted]") && backgroundColor !== "rgba(0, 0, 0, 0)";
    const marked = outlineStyle !== "none" || filled || element.matches("input, textarea");
    const seen =
      element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) || element.closest(".xterm");
    return marked && seen ? [] : [`focus: ${element.outerHTML.slice(0, 240)}`];
  });
