import { expect, test } from "vitest";
import { joinCommandLine, splitCommandLine } from "./commandLine";

test("quotes keep spaces, and backslashes stay", () => {
  expect(splitCommandLine(String.raw` "C:\My Tools\agent.exe"  --name='a b' acp "" `)).toEqual([
    String.raw`C:\My Tools\agent.exe`,
    "--name=a b",
    "acp",
    "",
  ]);
});

test("joined words split into the same words", () => {
  const words = ["-c", 'model="a b"', "it's", "", String.raw`C:\x`];
  expect(splitCommandLine(joinCommandLine(words))).toEqual(words);
});
