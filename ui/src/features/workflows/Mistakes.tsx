import { CircleAlert } from "lucide-react";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import type { WorkflowInfo } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { strings } from "./strings";

/** Each with the line that it is on. */
export function Mistakes({ workflow: { mistakes, text } }: { workflow: WorkflowInfo }) {
  const t = useStrings(strings);
  if (mistakes.length === 0) return null;
  const lines = text.split("\n");
  return (
    <ul
      aria-label={t.mistakes}
      className="w-full shrink-0 select-text divide-y rounded-lg border border-danger/40 text-caption"
    >
      {mistakes.map(({ line, message }, index) => (
        <li key={index} className="flex gap-2 px-3 py-2">
          <CircleAlert className="h-lh w-3.5 text-danger" />
          <div className="min-w-0 flex-1">
            <p className="wrap-anywhere">
              <span className="font-medium">{t.line(line)}</span> <KernelText text={message} format={revealHidden} />
            </p>
            <code className="block truncate font-mono text-small text-soft">{revealHidden(lines[line - 1] ?? "")}</code>
          </div>
        </li>
      ))}
    </ul>
  );
}
