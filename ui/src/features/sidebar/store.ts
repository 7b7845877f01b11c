import { create } from "zustand";
import { isRecord } from "@/lib/values";
import { keepViewState } from "@/lib/viewState";

export const LEAST_WIDTH = 264;

interface SidebarState {
  shown: boolean;
  width: number;
  /** The projects that the user has opened or folded, by path. */
  expanded: Record<string, boolean>;
}

export const useSidebar = create<SidebarState>(() => ({ shown: true, width: LEAST_WIDTH, expanded: {} }));

const isSidebarState = (saved: unknown): saved is SidebarState =>
  isRecord(saved) && typeof saved.shown === "boolean" && typeof saved.width === "number" && isRecord(saved.expanded);

export const keepSidebar = () => keepViewState("sidebar", useSidebar, isSidebarState);

export const useSidebarShown = () => useSidebar((state) => state.shown);

export const toggleSidebar = () => useSidebar.setState(({ shown }) => ({ shown: !shown }));
