import clsx from "clsx";

/** Two letters for a harness: "CC" for Claude Code, "CL" for Cline. */
function initials(name: string): string {
  const [first = [], second] = name.split(/[\s_-]+|(?<=[a-z])(?=[A-Z])/).map((word) => [...word]);
  return `${first[0] ?? ""}${second?.[0] ?? first[1] ?? ""}`.toUpperCase();
}

export function Monogram({ name, large }: { name: string; large?: boolean }) {
  return (
    <span
      aria-hidden
      // As generated content, the letters stay out of copied text.
      data-initials={initials(name)}
      className={clsx(
        "grid shrink-0 place-items-center bg-selected font-semibold text-soft leading-none tracking-tight before:content-[attr(data-initials)]",
        large ? "size-7 rounded-lg text-[11px]" : "size-4.5 rounded-[5px] text-[8.5px]",
      )}
    />
  );
}
