import { defineConfig } from "vitest/config";

export default defineConfig({
  cacheDir: "../../node_modules/.vite",
  test: {
    include: ["*.test.ts"],
    // Node 20 has no WebSocket without it.
    execArgv: ["--experimental-websocket"],
    maxWorkers: 2,
    isolate: false,
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 45_000 } },
  },
});
