import { KeyRound } from "lucide-react";
import { ShellCommand } from "@/components/Copy";
import { Spinner } from "@/components/Status";
import { useStrings } from "@/i18n";
import { strings } from "./strings";

export function ConnectionBanner() {
  const t = useStrings(strings);
  return (
    <div
      role="alert"
      className="fixed inset-x-0 top-3 mx-auto w-fit z-50 flex h-8 items-center gap-2 rounded-full border bg-card px-3 text-caption text-warning shadow-float"
    >
      <Spinner />
      {t.lost}
    </div>
  );
}

export function TokenHelp({ problem }: { problem: "no_token" | "wrong_token" }) {
  const t = useStrings(strings);
  return (
    <div className="flex flex-col gap-3">
      <KeyRound className="size-6 text-faint" />
      <h1 className="font-medium text-title">{t[problem]}</h1>
      <p className="text-soft">{t.help}</p>
      <ShellCommand command="reins serve" />
    </div>
  );
}
