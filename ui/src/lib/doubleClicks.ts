/**
 * A click often puts something else under the pointer: the next request, Stop in place of Send, a dialog. The second
 * half of a double click was not meant for that, and is dropped.
 */
export function dropStrayDoubleClicks() {
  let first: Element | undefined;
  function onClick(event: MouseEvent) {
    const { target, detail } = event;
    if (!(target instanceof Element)) return;
    if (detail === 1) first = target.closest("button") ?? target;
    if (detail !== 2 || first?.contains(target)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  addEventListener("click", onClick, true);
}
