import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";
import { useStrings } from "@/i18n";
import { IconButton } from "./Button";
import { strings } from "./strings";
import { toastError } from "./Toasts";

export function CopyButton({ text, className }: { text: string; className?: string }) {
  const t = useStrings(strings);
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = copied ? setTimeout(setCopied, 1500, false) : undefined;
    return () => clearTimeout(timer);
  }, [copied]);

  return (
    <IconButton
      small
      icon={copied ? Check : Copy}
      label={copied ? t.copied : t.copy}
      className={className}
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true), toastError)}
    />
  );
}

/** A command for the user to run in a terminal. */
export function ShellCommand({ command }: { command: string }) {
  return (
    <div className="flex min-w-0 items-center gap-1 rounded-md bg-hover py-0.5 pr-0.5 pl-2">
      <code className="min-w-0 flex-1 select-text py-0.5 text-small text-soft wrap-anywhere">{command}</code>
      <CopyButton text={command} />
    </div>
  );
}
