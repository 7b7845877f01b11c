import type { MouseEvent, ReactNode } from "react";
import { externalUrl, host } from "@/kernel";
import { toastError } from "./Toasts";

/** A link that opens in the system's browser. An address of any other kind is only text. */
export function ExternalLink({ href, className, children }: { href: string; className?: string; children: ReactNode }) {
  const url = externalUrl(href);
  if (!url) return <span title={href}>{children}</span>;
  const open = (event: MouseEvent) => {
    if (event.button > 1) return;
    event.preventDefault();
    host.openUrl(url).catch(toastError);
  };
  return (
    <a href={url} title={url} target="_blank" rel="noreferrer" className={className} onClick={open} onAuxClick={open}>
      {children}
    </a>
  );
}
