// Runs on an element before it is used. It answers "ready", "done" if nothing is left to do, or what is in the way.
// biome-ignore lint/correctness/noUnusedVariables: the browser calls it
function prepare(action, text) {
  if (!this.isConnected) return "stale";
  this.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  if (action === "show") return "ready";
  if (this.matches(":disabled")) return "disabled";

  if (action === "click") {
    const box = [...this.getClientRects()].find(({ width, height }) => width > 1 && height > 1);
    const hit = box && this.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    // A styled checkbox is often hidden, and only its label shows.
    if (!hit || hit.closest("label")?.control === this || (hit !== this && hit.contains(this))) {
      this.click();
      return "done";
    }
    return this.contains(hit) ? "ready" : "covered";
  }

  const changed = () => {
    for (const type of ["input", "change"]) this.dispatchEvent(new Event(type, { bubbles: true }));
    return "done";
  };
  if (this.readOnly) return "disabled";
  this.focus();
  if (this.localName === "select") {
    const options = [...this.options].filter(({ disabled }) => !disabled);
    const option = options.find(({ label }) => label === text) ?? options.find(({ value }) => value === text);
    if (!option) return "no option";
    option.selected = true;
    return changed();
  }
  const type = this.localName === "input" ? this.type : this.localName;
  if (["color", "date", "datetime-local", "month", "range", "time", "week"].includes(type)) {
    // React hides the setter, and ignores a change that is made through its own.
    const { set } = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(this), "value");
    const before = this.value;
    set.call(this, text);
    if (this.value === text.toLowerCase() || this.value === text) return changed();
    set.call(this, before);
    return "malformed";
  }
  if (["email", "number", "password", "search", "tel", "text", "textarea", "url"].includes(type)) this.select();
  else if (this.isContentEditable) this.ownerDocument.getSelection().selectAllChildren(this);
  else return "no field";
  // The text goes to whatever has the focus.
  return this.getRootNode().activeElement?.contains(this) ? "ready" : "covered";
}
