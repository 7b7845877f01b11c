import clsx from "clsx";
import { ArrowLeft, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { AUTOMATION_GROUPS } from "@/features/automation/sections";
import { useStrings } from "@/i18n";
import { host } from "@/kernel";
import { closeSettings, isAutomation, openSettings, useSettingsPage } from "./page";
import { GROUPS, SECTIONS } from "./sections";
import { strings } from "./sections/strings";

/** In a narrow window only the icons show. */
export function Navigation() {
  const t = useStrings(strings);
  const current = useSettingsPage((state) => state.section);
  const automation = isAutomation(current);
  const lights = host.frame === "traffic_lights";
  return (
    <nav
      aria-label={automation ? t.automationNavigation : t.navigation}
      className={clsx("flex shrink-0 flex-col overflow-y-auto pr-1 pb-2 pl-2 lg:w-66", lights ? "w-19" : "w-11")}
    >
      <div data-tauri-drag-region className={clsx("shrink-0", lights ? "h-12" : "h-3.25")} />
      <Entry icon={ArrowLeft} label={t.back} onClick={closeSettings} />
      {(automation ? AUTOMATION_GROUPS : GROUPS).map(({ group, sections }) => (
        <div key={group} className="mt-4 flex flex-col gap-px max-lg:mt-2 max-lg:border-t max-lg:pt-2">
          <p className="px-2 pb-1 text-faint text-small max-lg:sr-only">{t.groups[group]}</p>
          {sections.map((id) => (
            <Entry
              key={id}
              icon={SECTIONS[id].icon}
              label={t.sections[id]}
              aria-current={id === current ? "page" : undefined}
              onClick={() => openSettings(id)}
            />
          ))}
        </div>
      ))}
    </nav>
  );
}

function Entry({ icon: Icon, label, ...props }: { icon: LucideIcon; label: string } & ComponentProps<"button">) {
  return (
    <button
      type="button"
      title={label}
      className="flex h-8 shrink-0 items-center gap-2 rounded-lg px-2 hover:bg-hover aria-[current]:bg-selected max-lg:justify-center"
      {...props}
    >
      <Icon className="text-soft" />
      <span className="truncate max-lg:sr-only">{label}</span>
    </button>
  );
}
