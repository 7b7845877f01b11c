// For what is drawn without CSS, such as a canvas or a terminal.

/** Tells of each change of skin, theme or text size, until the returned function is called. */
export function onRestyle(listener: () => void): () => void {
  const observer = new MutationObserver(listener);
  observer.observe(document.documentElement, { attributes: true });
  return () => observer.disconnect();
}
