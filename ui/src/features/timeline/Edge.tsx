import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { useEffect } from "react";
import { Button } from "@/components/Button";
import { ErrorNote, Loading } from "@/components/Status";
import { useLive, useLog } from "@/features/session/live";
import { MOST_ITEMS, PAGE, type Side } from "@/features/session/window";
import { useStrings } from "@/i18n";
import { strings } from "./strings";

/** Reads the next page on one side of the window. It is mounted while the view is near the item `at`. */
export function Edge({ side, at }: { side: Side; at: number }) {
  const t = useStrings(strings);
  const live = useLive();
  const { mutate: load, error, isPending } = useMutation({ mutationFn: () => live.extend(side), gcTime: 0 });
  // So much is folded into the view that loading more would only push the other side out, without end.
  const full = useLog((log) => log.items.length >= MOST_ITEMS - PAGE);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new edge is the reason to read again
  useEffect(() => {
    if (!full) load();
  }, [at, full, load]);

  return (
    <div className={clsx("absolute inset-x-0 mx-auto w-fit", side === "older" ? "top-1" : "bottom-12")}>
      {isPending && <Loading label={t.loading[side]} className="floating px-3 py-1" />}
      {error && <ErrorNote error={error} onRetry={load} className="floating p-3" />}
      {full && !isPending && !error && <Button onClick={() => load()}>{t.load[side]}</Button>}
    </div>
  );
}
