// The tools that really act. Each fake names them and reports them as its harness does.

import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";

/** The names under which the scripted model knows a script's `shell`, `write`, `ask` and `subagent` steps. */
export const SHELL = "Bash"; // {command}
export const WRITE = "Write"; // {file_path, content}
export const ASK = "AskUserQuestion"; // {questions: [{question, header, options: [{label, description}], multiSelect}]}
export const SUBAGENT = "Agent"; // {description, prompt}

/** Runs in a process group of its own, which `signal` ends. `onOutput` gets all the output so far. */
export function runShell(command, { signal, onOutput = () => {} }) {
  const child = spawn("bash", ["-c", command], { detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const result = { stdout: "", stderr: "", output: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      result[stream] += text;
      result.output += text;
      onOutput(result.output);
    });
  }
  const stop = () => child.exitCode === null && process.kill(-child.pid, "SIGKILL");
  signal.addEventListener("abort", stop);
  return new Promise((done) => {
    child.on("close", (exitCode) => {
      signal.removeEventListener("abort", stop);
      done({ ...result, exitCode: exitCode ?? 137 });
    });
  });
}

/** What a write would do, so that it can be shown first. `oldText` is null for a new file. */
export function planWrite({ file_path, content }) {
  const path = resolve(file_path);
  const apply = () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  };
  return { path, oldText: existsSync(path) ? readFileSync(path, "utf8") : null, newText: content, apply };
}
