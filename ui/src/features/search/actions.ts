import { Search } from "lucide-react";
import { create } from "zustand";
import { showOverlay } from "@/features/palette/overlays";
import type { Action } from "@/lib/actions";
import { strings } from "./strings";

/** It outlasts the dialog, so that the next hit is one shortcut away. */
export const useSearchQuery = create<string>(() => "");

export const loadSearch = () => import("./Search");

export async function showSearch(query = useSearchQuery.getState()) {
  useSearchQuery.setState(query, true);
  showOverlay("search.show", (await loadSearch()).Search);
}

export const actions: Action[] = [
  {
    id: "search.show",
    label: (locale) => strings[locale].search,
    icon: Search,
    keys: "Mod+Shift+F",
    run: () => showSearch(),
  },
];
