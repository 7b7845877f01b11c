import { expect, test } from "vitest";
import { translate } from "./shipped";

const files = import.meta.glob<string>("../../../../crates/automation/src/workflow/shipped/*.toml", {
  eager: true,
  query: "?raw",
  import: "default",
});

test("every description of a built-in workflow has its Chinese", () => {
  const descriptions = Object.values(files).flatMap((file) => file.match(/(?<=^description = ").*(?="$)/gm) ?? []);
  expect(descriptions.length).toBeGreaterThan(0);
  expect(descriptions.filter((description) => translate(description) === description)).toEqual([]);
});
