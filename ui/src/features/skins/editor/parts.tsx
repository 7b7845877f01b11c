import { type ReactNode, useId } from "react";

/** A titled card of ruled rows. */
export function Section({ title, children }: { title: string; children: ReactNode }) {
  const id = useId();
  return (
    <section aria-labelledby={id}>
      <h3 id={id} className="mb-1.5 font-medium">
        {title}
      </h3>
      <div className="divide-y rounded-xl border bg-inset">{children}</div>
    </section>
  );
}

export const ROW = "flex min-h-9 items-center gap-2 px-3 py-1";
