import clsx from "clsx";
import type { HarnessInfo } from "@/kernel";
import { initialsOf } from "./initials";
import { useHarnesses } from "./queries";

/** Worked out once for each catalog, and not for each row of the sidebar. */
const known = new WeakMap<HarnessInfo[], Map<string, string>>();

function initials(name: string, catalog?: HarnessInfo[]) {
  if (catalog && !known.has(catalog)) known.set(catalog, initialsOf(catalog.map((harness) => harness.name)));
  return (catalog && known.get(catalog)?.get(name)) ?? initialsOf([name]).get(name);
}

export function Monogram({ name, large }: { name: string; large?: boolean }) {
  const catalog = useHarnesses().data;
  return (
    <span
      aria-hidden
      // As generated content, the letters stay out of copied text.
      data-initials={initials(name, catalog)}
      className={clsx(
        "grid shrink-0 place-items-center bg-selected font-semibold text-soft leading-none tracking-tight before:content-[attr(data-initials)]",
        large ? "size-7 rounded-lg text-[11px]" : "size-4.5 rounded-[5px] text-[8.5px]",
      )}
    />
  );
}
