import type { ReactNode } from "react";
import { WindowButtons } from "@/components/WindowButtons";

/** The whole window, for when there is no workbench to show. */
export function Screen({ children }: { children: ReactNode }) {
  return (
    <main className="flex h-full flex-col">
      <div data-tauri-drag-region className="flex h-14 shrink-0 items-center justify-end px-3">
        <WindowButtons />
      </div>
      <div className="m-auto max-w-120 px-6 pb-14">{children}</div>
    </main>
  );
}
