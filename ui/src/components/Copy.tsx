import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";
import { useStrings } from "@/i18n";
import { IconButton } from "./Button";
import { strings } from "./strings";
import { toastError } from "./Toasts";

type Text = string | (() => string | Promise<string>);

function copy(text: Text): Promise<void> {
  const made = typeof text === "string" ? text : text();
  if (typeof made === "string") return navigator.clipboard.writeText(made);
  // WebKit lets a page write only during the click, so text that is still being read is promised.
  const blob = made.then((text) => new Blob([text], { type: "text/plain" }));
  return navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
}

export function CopyButton({ text, label, className }: { text: Text; label?: string; className?: string }) {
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
      label={copied ? t.copied : (label ?? t.copy)}
      className={className}
      onClick={() => copy(text).then(() => setCopied(true), toastError)}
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
