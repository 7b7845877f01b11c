import { expect, test } from "vitest";
import { linkedFrom } from "./links";

test.each([
  ["./b.md", "docs/b.md"],
  ["../README.md", "README.md"],
  ["/src/main.rs", "src/main.rs"],
  ["../../../x", "../../x"],
])("%s in docs/a.md leads to %s", (target, path) => expect(linkedFrom("docs/a.md", target)).toBe(path));
