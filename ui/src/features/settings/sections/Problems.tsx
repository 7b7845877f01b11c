import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CircleAlert, TriangleAlert } from "lucide-react";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { commands, type SettingsState } from "@/kernel";
import { useSavedSettings } from "../settings";
import { strings } from "./strings";

type Found = Pick<SettingsState, "mistakes" | "warnings">;

/** Those of the file at once, and then also what it names and this machine lacks. */
export function useProblems(): Found {
  const saved = useSavedSettings();
  const check = useQuery({
    queryKey: ["settings check", saved],
    queryFn: commands.settingsCheck,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return { mistakes: saved.mistakes, warnings: (check.data ?? saved).warnings };
}

const withCode = (message: string) =>
  message.split("`").map((part, place) =>
    place % 2 ? (
      <code key={place} className="text-ink text-small">
        {part}
      </code>
    ) : (
      part
    ),
  );

export function Problems({ mistakes, warnings }: Found) {
  const t = useStrings(strings);
  if (mistakes.length + warnings.length === 0) return null;
  return (
    <ul className="flex w-full flex-col gap-1.5 text-caption">
      {[...mistakes, ...warnings].map(({ line, message }, index) => (
        <li key={`${line} ${message}`} className="flex gap-2">
          <span
            role="img"
            aria-label={index < mistakes.length ? t.mistake : t.warning}
            className="flex h-lh items-center"
          >
            {index < mistakes.length ? (
              <CircleAlert className="text-danger" />
            ) : (
              <TriangleAlert className="text-warning" />
            )}
          </span>
          {line && <span className="shrink-0 font-medium">{t.line(line)}</span>}
          <KernelText text={message} format={withCode} className="min-w-0 select-text text-soft wrap-anywhere" />
        </li>
      ))}
    </ul>
  );
}
