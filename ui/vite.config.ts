import { fileURLToPath } from "node:url";
import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react(), tailwind()],
  resolve: { alias: { "@": fileURLToPath(new URL("src", import.meta.url)) } },
  // The highlighter's worker loads each grammar on demand, which only a module can do.
  worker: { format: "es" },
  build: {
    target: ["safari16.4", "chrome111"],
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    // One Chinese character would have JavaScriptCore hold and parse a whole script at two bytes a character.
    rolldownOptions: { output: { charset: "ascii" } },
  },
});
