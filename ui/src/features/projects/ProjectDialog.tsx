import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { ArrowUp, ChevronRight, Folder } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Field } from "@/components/Field";
import { ErrorNote, Loading } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { useStrings } from "@/i18n";
import { commands, host, type Project } from "@/kernel";
import { refreshProjects } from "./queries";
import { strings } from "./strings";

const asFolder = (path: string) => (/[\\/]$/.test(path) ? path : path + (path.startsWith("/") ? "/" : "\\"));

const ROOTED = /^(?:\/.|\\\\.|~[\\/]|[a-z]:[\\/])/i;

/** A whole path that is pasted after a folder takes its place. */
function edited(before: string, after: string) {
  const added = after.startsWith(before) ? after.slice(before.length) : "";
  return /[\\/]$/.test(before) && ROOTED.test(added) ? added : after;
}

export function ProjectDialog({ onClose }: { onClose(project: Project | null): void }) {
  const t = useStrings(strings);
  const [typed, setTyped] = useState<string | null>(null);
  // What is typed names a folder to list, then the start of a name in it.
  const [, folder = null, start = ""] = /^(.*[\\/])?(.*)$/.exec(typed ?? "") ?? [];
  const listing = useQuery({
    queryKey: ["folders", folder],
    queryFn: () => commands.folderList(folder),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const add = useMutation({
    mutationFn: (path: string) => commands.projectAdd(path),
    async onSuccess(project) {
      await refreshProjects();
      onClose(project);
    },
  });

  const path = typed ?? (listing.data ? asFolder(listing.data.path) : "");
  const parent = listing.data?.parent;
  const folders = listing.data?.folders.filter(({ name }) => name.toLowerCase().startsWith(start.toLowerCase()));
  const ready = path.trim() !== "" && !add.isPending;
  const open = () => ready && add.mutate(path.trim());
  const type = (path: string) => {
    add.reset();
    setTyped(path);
  };
  const browse = () => host.pickFolder(listing.data?.path).then((picked) => picked && add.mutate(picked), toastError);

  const footer = (
    <>
      {host.desktop && (
        <Button className="mr-auto" onClick={browse}>
          {t.systemDialog}
        </Button>
      )}
      <Button onClick={() => onClose(null)}>{t.cancel}</Button>
      <Button variant="primary" disabled={!ready} onClick={open}>
        {t.open}
      </Button>
    </>
  );
  return (
    <Dialog title={t.dialogTitle} description={t.dialogHelp} footer={footer} onClose={() => onClose(null)}>
      <div className="flex items-center gap-2">
        <Field
          aria-label={t.path}
          className="flex-1 font-mono text-caption"
          value={path}
          onChange={(text) => type(edited(path, text))}
          onEnter={open}
        />
        <IconButton icon={ArrowUp} label={t.up} disabled={!parent} onClick={() => parent && type(asFolder(parent))} />
      </div>
      <div className="flex h-64 flex-col overflow-y-auto rounded-lg border bg-inset p-1">
        {listing.isPending && <Loading className="m-auto" />}
        {listing.error && !add.error && <ErrorNote error={listing.error} className="m-auto p-3" />}
        {folders?.length === 0 && <p className="m-auto text-caption text-faint">{t.noFolders}</p>}
        <ul aria-label={t.folders}>
          {folders?.map(({ path, name }) => (
            <li key={name}>
              <button
                type="button"
                className="menu-row hover:bg-hover focus-visible:bg-selected focus-visible:outline-solid"
                onClick={() => type(asFolder(path))}
              >
                <Folder className="text-faint" />
                <span className="flex-1 truncate">{name}</span>
                <ChevronRight className="size-3.5 text-faint" />
              </button>
            </li>
          ))}
        </ul>
      </div>
      {add.error && <ErrorNote error={add.error} />}
    </Dialog>
  );
}
