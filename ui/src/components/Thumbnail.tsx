import { useQuery } from "@tanstack/react-query";
import { ImageOff } from "lucide-react";
import { useState } from "react";
import { commands, type Image } from "@/kernel";
import { Dialog } from "./Dialog";
import { ErrorNote, Loading } from "./Status";

/** A stored image, small. A click shows it whole. */
export function Thumbnail({ image }: { image: Image }) {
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
        className="grid size-14 shrink-0 place-items-center overflow-hidden rounded-lg border bg-surface text-faint"
        onClick={() => setEnlarged(true)}
      >
        {source.data && <img src={source.data} alt="" className="size-14 object-cover" />}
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
