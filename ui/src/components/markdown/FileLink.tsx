import clsx from "clsx";
import { createContext, type ReactNode, use } from "react";
import { isSubmit } from "@/lib/keys";
import type { FilePlace } from "./filePaths";

/** Opens a file of the surrounding project. Where there is none, paths are only text. */
export const FileOpener = createContext<((path: string, line?: number) => void) | null>(null);

export function FileLink({ path, line, className, children }: FilePlace & { className?: string; children: ReactNode }) {
  const open = use(FileOpener);
  if (!open) return <span className={className}>{children}</span>;
  return (
    // biome-ignore lint/a11y/useSemanticElements: a button cannot wrap with its sentence, and a path is no address
    <span
      role="link"
      tabIndex={0}
      title={line ? `${path}:${line}` : path}
      className={clsx("cursor-pointer rounded-sm underline-offset-2 hover:underline", className)}
      onClick={() => open(path, line)}
      onKeyDown={(event) => isSubmit(event) && open(path, line)}
    >
      {children}
    </span>
  );
}
