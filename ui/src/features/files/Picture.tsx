import { useState } from "react";
import { useStrings } from "@/i18n";
import { formatBytes } from "@/i18n/format";
import { strings } from "./strings";

export function Picture({ name, url, bytes }: { name: string; url: string; bytes: number }) {
  const t = useStrings(strings);
  const [size, setSize] = useState("");
  const [broken, setBroken] = useState<string>();
  if (broken === url) return <p className="m-auto p-6 text-caption">{t.brokenImage}</p>;
  return (
    <figure className="flex min-h-0 flex-1 flex-col items-center justify-center gap-3 p-6">
      <img
        src={url}
        alt={name}
        className="min-h-0 max-w-full bg-[repeating-conic-gradient(var(--selected)_0_25%,transparent_0_50%)] bg-size-[16px_16px] object-contain"
        onLoad={({ currentTarget: image }) => setSize(`${image.naturalWidth} × ${image.naturalHeight} · `)}
        onError={() => setBroken(url)}
      />
      <figcaption className="text-faint text-small">
        {size}
        {formatBytes(bytes)}
      </figcaption>
    </figure>
  );
}
