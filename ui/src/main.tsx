import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { starting } from "./app/start";
import { ErrorBoundary } from "./components/ErrorBoundary";
import { followAppearance } from "./features/appearance/appearance";
import { followHarnessSettings } from "./features/harnesses/queries";
import { host } from "./kernel";
import { dropStrayDoubleClicks } from "./lib/doubleClicks";
import { takeTurns } from "./lib/frames";
import { launched } from "./lib/launch";
import { queryClient } from "./lib/queryClient";
import { stepEndlessAnimations } from "./lib/slowMotion";
import { emptyStyleCacheNowAndThen } from "./lib/styleCache";
import "./styles/index.css";

const LONGEST_BLANK = 200;

followAppearance();
followHarnessSettings();
dropStrayDoubleClicks();
if (host.paintsOnCpu) {
  document.documentElement.dataset.steadyScrollBars = "";
  stepEndlessAnimations();
  takeTurns();
}
if (host.isWebKit) launched.then(emptyStyleCacheNowAndThen);

// A file dropped outside a composer would replace the page.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
}

// The kernel answers within a frame or two, and a loading screen for that long would only hold up the real one.
Promise.race([queryClient.prefetchQuery(starting), new Promise((resolve) => setTimeout(resolve, LONGEST_BLANK))]).then(
  draw,
);

function draw() {
  const root = createRoot(document.getElementById("root") as HTMLElement);
  // At once, or a blank frame would be painted first.
  flushSync(() =>
    root.render(
      <StrictMode>
        <QueryClientProvider client={queryClient}>
          <ErrorBoundary>
            <App />
          </ErrorBoundary>
        </QueryClientProvider>
      </StrictMode>,
    ),
  );
}
