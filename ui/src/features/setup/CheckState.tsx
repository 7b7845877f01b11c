import clsx from "clsx";
import { Spinner } from "@/components/Status";
import { useStrings } from "@/i18n";
import type { Check } from "./checks";
import { strings } from "./strings";

/** How a harness, or one of its accounts, stands: in a word or two. */
export function CheckState({ check: { data, error, isFetching } }: { check: Check }) {
  const t = useStrings(strings);
  function state(): [words: string, dot: string] {
    if (data?.login === "signed_out" && !error) return [t.logins.signed_out, "bg-warning"];
    if (error || data?.failure) return [t.failed, "bg-danger"];
    return data ? [t.logins[data.login], "bg-success"] : [t.notChecked, "bg-line-strong"];
  }
  const [words, dot] = state();
  return (
    <span className="flex shrink-0 items-center gap-1.5 whitespace-nowrap text-small text-soft">
      {isFetching ? <Spinner /> : <span className={clsx("size-1.75 rounded-full", dot)} />}
      {isFetching ? t.checking : words}
    </span>
  );
}
