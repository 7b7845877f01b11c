import { create } from "zustand";
import { toastError } from "@/components/Toasts";
import { setLocale, systemLocale } from "@/i18n";
import { type Appearance, commands, host } from "@/kernel";

export const useAppearance = create<Appearance>(() => ({ theme: "system", language: "system" }));

export const loadAppearance = async () => useAppearance.setState(await commands.appearanceGet());

export function changeAppearance(change: Partial<Appearance>) {
  const before = useAppearance.getState();
  useAppearance.setState(change);
  commands.appearanceSet(useAppearance.getState()).catch((error) => {
    useAppearance.setState(before);
    toastError(error);
  });
}

/** Keeps the page's theme and language in step with the settings and the system. */
export function followAppearance() {
  const systemDark = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const { theme, language } = useAppearance.getState();
    document.documentElement.dataset.theme = theme === "system" ? (systemDark.matches ? "dark" : "light") : theme;
    setLocale(language === "system" ? systemLocale() : language);
  };
  apply();
  systemDark.addEventListener("change", apply);
  useAppearance.subscribe(({ theme }, before) => {
    apply();
    if (theme !== before.theme) host.setTheme(theme === "system" ? null : theme).catch(toastError);
  });
}
