import { Info, TriangleAlert } from "lucide-react";
import { useStrings } from "@/i18n";
import { useKernelWords } from "@/i18n/kernel";
import type { InstallFinding } from "@/kernel";
import { strings } from "./strings";

interface FindingProps {
  finding: InstallFinding;
  stops: boolean;
  /** The path that is already on the screen. */
  known?: string | null;
}

export function Finding({ finding: { kind, path, detail }, stops, known }: FindingProps) {
  const t = useStrings(strings);
  const kernelWords = useKernelWords();
  const facts = [path !== known && path, detail && kernelWords(detail)].filter(Boolean).join(" · ");
  return (
    <div className="flex min-w-0 gap-2 text-caption">
      {stops ? <TriangleAlert className="h-lh text-warning" /> : <Info className="h-lh text-faint" />}
      <div className="min-w-0">
        <p>{t.findings[kind]}</p>
        {facts && <p className="select-text font-mono text-small text-soft wrap-anywhere">{facts}</p>}
      </div>
    </div>
  );
}
