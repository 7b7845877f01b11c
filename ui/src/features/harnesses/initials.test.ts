import { expect, test } from "vitest";
import { initialsOf } from "./initials";

test("names that begin alike get different letters", () => {
  const names = ["Codex", "Claude Code", "Cline", "Copilot CLI", "OpenClaw", "OpenCode", "x", "我的助手"];
  expect([...initialsOf(names).values()]).toEqual(["CO", "CC", "CL", "CP", "OC", "OP", "X", "我的"]);
});
