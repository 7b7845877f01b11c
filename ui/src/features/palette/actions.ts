import { Command } from "lucide-react";
import type { Action } from "@/lib/actions";
import { showOverlay } from "./overlays";
import { strings } from "./strings";

export const loadPalette = () => import("./Palette");

export const showPalette = async () => showOverlay("palette.show", (await loadPalette()).Palette);

export const actions: Action[] = [
  { id: "palette.show", label: (locale) => strings[locale].palette, icon: Command, keys: "Mod+K", run: showPalette },
];
