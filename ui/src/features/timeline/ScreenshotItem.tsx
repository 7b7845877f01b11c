import { Camera } from "lucide-react";
import { Thumbnail } from "@/components/Thumbnail";
import { useStrings } from "@/i18n";
import type { Image } from "@/kernel";
import { Line } from "./Line";
import { strings } from "./strings";

export function ScreenshotItem({ image }: { image: Image }) {
  const t = useStrings(strings);
  return (
    <div className="pb-2">
      <Line icon={Camera}>
        <span className="shrink-0">{t.screenshot}</span>
        <span className="select-text truncate font-mono text-small text-soft">{image.name}</span>
      </Line>
      <Thumbnail image={image} wide />
    </div>
  );
}
