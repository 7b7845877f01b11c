import { expect, test } from "vitest";
import { splitCommandLine } from "./commandLine";

test("quotes keep spaces, and backslashes stay", () => {
  expect(splitCommandLine(String.raw` "C:\My Tools\agent.exe"  --name='a b' acp "" `)).toEqual([
    String.raw`C:\My Tools\agent.exe`,
    "--name=a b",
    "acp",
    "",
  ]);
});
