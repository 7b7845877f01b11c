import { defineConfig } from "vitest/config";

export default defineConfig({
  cacheDir: "../../node_modules/.vite",
  test: {
    include: ["*.test.ts", "../window/*.test.ts"],
    // Real harnesses are heavy, but one journey alone leaves two cores idle for 40% of its time.
    maxWorkers: 2,
    // A worker's journeys share one browser.
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 45_000 } },
  },
});
