// Files and folders that are dropped or chosen in a page, each as one file for the kernel.

import { useLocale } from "@/i18n";
import type { ReinsError } from "@/kernel";
import { strings } from "./strings";
import { type Member, zipOf } from "./zip";

/** The kernel's limits, checked here so that nothing is read or sent in vain. */
const MAX_BYTES = 50 << 20;
const MAX_FILES = 10_000;
const SKIPPED = ".git";

function checkLimits(files: number, bytes: number) {
  if (files <= MAX_FILES && bytes <= MAX_BYTES) return;
  const t = strings[useLocale.getState()];
  const message = bytes > MAX_BYTES ? t.tooLarge : t.tooManyFiles;
  throw { code: "invalid", message, hint: t.onlySkills } satisfies ReinsError;
}

/** A drop's items can be read only during its event, so this takes them at once, and reads each when asked. */
export function droppedPackages({ items }: DataTransfer): (() => Promise<File>)[] {
  return [...items].flatMap((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return [async () => zipOf(await membersOf(entry), `${entry.name}.zip`)];
    if (!file) return [];
    return [
      async () => {
        checkLimits(1, file.size);
        return file;
      },
    ];
  });
}

/** From an input that chooses a folder. */
export async function chosenFolder(files: File[]): Promise<File> {
  const members = files.map((file) => ({ path: file.webkitRelativePath, file }));
  const kept = members.filter(({ path }) => !path.split("/").includes(SKIPPED));
  const bytes = kept.reduce((sum, { file }) => sum + file.size, 0);
  checkLimits(kept.length, bytes);
  return zipOf(kept, "folder.zip");
}

async function membersOf(root: FileSystemEntry): Promise<Member[]> {
  const members: Member[] = [];
  const waiting = [{ entry: root, path: root.name }];
  let bytes = 0;
  for (const { entry, path } of waiting) {
    if (entry.isFile) {
      const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      members.push({ path, file });
      bytes += file.size;
    } else if (entry.name !== SKIPPED) {
      const reader = (entry as FileSystemDirectoryEntry).createReader();
      const next = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
      for (let batch = await next(); batch.length > 0; batch = await next()) {
        waiting.push(...batch.map((entry) => ({ entry, path: `${path}/${entry.name}` })));
      }
    }
    checkLimits(waiting.length, bytes);
  }
  return members;
}
