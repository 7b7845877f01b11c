import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { ErrorBoundary } from "./components/ErrorBoundary";
import { TooltipProvider } from "./components/Tooltip";
import { followAppearance } from "./features/appearance/appearance";
import { followHarnessSettings } from "./features/harnesses/queries";
import { host } from "./kernel";
import { queryClient } from "./lib/queryClient";
import { stepEndlessAnimations } from "./lib/slowMotion";
import "./styles/index.css";

followAppearance();
followHarnessSettings();
if (host.paintsOnCpu) stepEndlessAnimations();

// A file dropped outside a composer would replace the page.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
}

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <TooltipProvider>
        <ErrorBoundary>
          <App />
        </ErrorBoundary>
      </TooltipProvider>
    </QueryClientProvider>
  </StrictMode>,
);
