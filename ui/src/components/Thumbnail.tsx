import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ImageOff } from "lucide-react";
import { useState } from "react";
import { commands, type Image } from "@/kernel";
import { Dialog } from "./Dialog";
import { ErrorNote, Loading } from "./Status";

/** A stored image, small. A click shows it whole. A `wide` one has the shape of a browser's window. */
export function Thumbnail({ image, wide }: { image: Image; wide?: boolean }) {
  const [enlarged, setEnlarged] = useState(false);
  const source = useQuery({
    queryKey: ["blob", image.blob.id, "image"],
    queryFn: async () => `data:${image.media_type};base64,${await commands.blobRead(image.blob.id)}`,
    gcTime: 30_000,
  });
  return (
    <>
      <button
        type="button"
        aria-label={image.name}
        className={clsx(
          "grid shrink-0 place-items-center overflow-hidden rounded-lg border bg-surface text-faint",
          wide ? "aspect-8/5 w-96 max-w-full" : "size-14",
        )}
        onClick={() => setEnlarged(true)}
      >
        {source.data && <img src={source.data} alt="" className={wide ? "w-full" : "size-14 object-cover"} />}
        {source.isError && <ImageOff />}
      </button>
      {enlarged && (
        <Dialog title={image.name} onClose={() => setEnlarged(false)}>
          {source.isPending && <Loading />}
          {source.isError && <ErrorNote error={source.error} onRetry={source.refetch} />}
          {source.data && <img src={source.data} alt={image.name} className="min-h-0 rounded-lg object-scale-down" />}
        </Dialog>
      )}
    </>
  );
}
