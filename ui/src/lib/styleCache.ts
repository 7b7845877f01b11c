const PAUSE = 30_000;

/**
 * WebKit keeps the styles of many elements that have left the page, with their fonts, until a style sheet is removed.
 * So one is removed a while after the page has changed. An idle page is left alone.
 */
export function emptyStyleCacheNowAndThen() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("unused { display: none }");

  const watch = () => observer.observe(document.body, { childList: true, subtree: true });
  const observer = new MutationObserver(() => {
    observer.disconnect();
    setTimeout(empty, PAUSE);
  });

  function empty() {
    const others = [...document.adoptedStyleSheets];
    document.adoptedStyleSheets = [...others, sheet];
    // Reading a style makes the sheet count before it goes.
    getComputedStyle(document.body).getPropertyValue("display");
    document.adoptedStyleSheets = others;
    watch();
  }
  watch();
}
