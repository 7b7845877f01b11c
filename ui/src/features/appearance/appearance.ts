import { Monitor, Moon, Sun } from "lucide-react";
import { toastError } from "@/components/Toasts";
import { changeSetting, getSettings, useSettingsFile } from "@/features/settings/settings";
import { setLocale, systemLocale } from "@/i18n";
import { host } from "@/kernel";
import { clamp } from "@/lib/values";

export const TEXT_SIZES = { least: 12, usual: 14, most: 20 };

export const THEMES = [
  { theme: "system", icon: Monitor },
  { theme: "light", icon: Sun },
  { theme: "dark", icon: Moon },
] as const;

export const resizeText = (size: number) => changeSetting("text_size", clamp(size, TEXT_SIZES.least, TEXT_SIZES.most));

/** Keeps the page's theme, text size and language in step with the settings and the system. */
export function followAppearance() {
  const root = document.documentElement;
  const systemDark = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const { theme, text_size, language } = getSettings();
    root.dataset.theme = theme === "system" ? (systemDark.matches ? "dark" : "light") : theme;
    root.style.setProperty("--text-size", `${text_size}px`);
    setLocale(language === "system" ? systemLocale() : language);
  };
  apply();
  systemDark.addEventListener("change", apply);
  useSettingsFile.subscribe(({ settings: { theme } }, before) => {
    apply();
    if (theme !== before.settings.theme) host.setTheme(theme === "system" ? null : theme).catch(toastError);
  });
}
