// Skins that come and go as files.

import { toast, toastError } from "@/components/Toasts";
import { useLocale } from "@/i18n";
import { commands, type SkinManifest, toReinsError } from "@/kernel";
import { pickFile, saveFile, withFile } from "@/kernel/files";
import { useDrop } from "@/lib/useDrop";
import { openSkinEditor } from "../editor/open";
import { nameOf } from "../names";
import { applySkin } from "../preview";
import { askToReplace } from "./confirm";
import { refreshMarket } from "./market";
import { strings } from "./strings";

async function addPackage(path: string) {
  const added = await commands.skinAdd(path, false).catch(async (cause: unknown) => {
    const error = toReinsError(cause);
    if (error.code !== "exists") throw error;
    return (await askToReplace(error)) ? commands.skinAdd(path, true) : null;
  });
  if (!added) return;
  await refreshMarket();
  const locale = useLocale.getState();
  const { manifest } = added.skin;
  toast({
    text: strings[locale].added(nameOf(manifest, locale)),
    action: { label: strings[locale].apply, run: () => applySkin(manifest.id).catch(toastError) },
  });
}

export const pickPackage = () =>
  pickFile({ label: strings[useLocale.getState()].packages, extensions: ["zip"] }, addPackage).catch(toastError);

export const exportSkin = (manifest: SkinManifest) =>
  saveFile(`${manifest.id}-${manifest.version}.zip`, (path) => commands.skinExport(manifest, path)).catch(toastError);

async function take(files: File[]) {
  const isPackage = ({ name }: File) => /\.zip$/i.test(name);
  for (const file of files.filter(isPackage)) await withFile(file, addPackage).catch(toastError);
  // The editor holds one skin at a time.
  const file = files.find((file) => !isPackage(file));
  if (file) openSkinEditor({ file });
}

/** Takes files that are dropped anywhere on the window, and tells whether some are held over it. */
export const useDroppedFiles = () => useDrop(({ files }) => take([...files]));
