import { File, FileCode, FileImage, FileText, type LucideIcon } from "lucide-react";
import { grammarFor } from "@/components/code/languages";

export function iconFor(path: string): LucideIcon {
  if (/\.(png|jpe?g|gif|webp|svg|ico)$/i.test(path)) return FileImage;
  if (/\.(md|markdown|txt|rst)$/i.test(path)) return FileText;
  return grammarFor(path) ? FileCode : File;
}
