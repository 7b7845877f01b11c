import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { FileSearch } from "lucide-react";
import { useState } from "react";
import { OptionList, useOptionList } from "@/components/OptionList";
import { ErrorNote, Loading } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { Finder } from "@/features/palette/Finder";
import type { OverlayProps } from "@/features/palette/overlays";
import { useOwner } from "@/features/panel/owner";
import { openFile } from "@/features/panel/store";
import { useStrings } from "@/i18n";
import { commands, type FileMatch } from "@/kernel";
import { relativeTo } from "@/lib/paths";
import { iconFor } from "./icons";
import { strings } from "./strings";

const MOST_SHOWN = 50;

export function GoToFile({ close }: OverlayProps) {
  const t = useStrings(strings);
  const cwd = useOwner()?.cwd ?? "";
  const [typed, setTyped] = useState("");
  // As compilers print it: `src/main.rs:12:5`.
  const [, name = "", line] = /^(.*?)(?::(\d*)){0,1}(?::\d*)?$/s.exec(typed.trim()) ?? [];
  const find = () => commands.filesFind(cwd, relativeTo(cwd, name), MOST_SHOWN);
  const { data, error, isPending, isPlaceholderData } = useQuery({
    queryKey: ["go-to-file", cwd, name],
    queryFn: find,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const open = (file?: FileMatch) => file && close().then(() => openFile(cwd, file.path, Number(line) || undefined));
  const list = useOptionList(data?.files ?? [], name, open);
  const openBest = () => find().then(({ files }) => open(files[0]), toastError);

  return (
    <Finder
      label={t.goToFile}
      icon={FileSearch}
      placeholder={t.placeholder}
      query={typed}
      onQuery={setTyped}
      onEarlyEnter={isPending || isPlaceholderData ? openBest : undefined}
      list={list}
      onClose={close}
    >
      <OptionList tall list={list} label={t.goToFile}>
        {(file) => <Match {...file} />}
      </OptionList>
      {isPending && <Loading className="p-3" />}
      {error && <ErrorNote error={error} className="p-3" />}
      {data?.files.length === 0 && <p className="p-3 text-caption text-faint">{t.noMatch}</p>}
      {data?.complete === false && <p className="px-3 py-2 text-faint text-small">{t.partial}</p>}
    </Finder>
  );
}

function Match({ path, matched }: FileMatch) {
  const Icon = iconFor(path);
  const letters = [...path];
  const drawn = letters.map((letter, at) =>
    matched.includes(at) ? (
      <span key={at} className="text-link">
        {letter}
      </span>
    ) : (
      letter
    ),
  );
  const slash = letters.lastIndexOf("/");
  return (
    <>
      <Icon className="mx-px text-soft" />
      <span className="max-w-3/4 shrink-0 truncate py-0.5">{drawn.slice(slash + 1)}</span>
      <span className="truncate text-faint text-small">{drawn.slice(0, Math.max(0, slash))}</span>
    </>
  );
}
