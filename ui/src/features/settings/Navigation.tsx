import clsx from "clsx";
import { ArrowLeft, ChevronDown, ChevronRight, type LucideIcon } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { AUTOMATION_GROUPS } from "@/features/automation/sections";
import { useStrings } from "@/i18n";
import { host } from "@/kernel";
import { closeSettings, isAutomation, openSettings, type SectionId, useSettingsPage } from "./page";
import { ADVANCED, GROUPS, SECTIONS } from "./sections";
import { strings } from "./sections/strings";

const GROUP = "mt-2 lg:mt-4 flex flex-col gap-px max-md:border-t max-md:pt-2";

/** In a narrow browser only the icons show. */
export function Navigation() {
  const t = useStrings(strings);
  const current = useSettingsPage((state) => state.section);
  const automation = isAutomation(current);
  const lights = host.frame === "traffic_lights";
  const entry = (id: SectionId) => (
    <Entry
      key={id}
      icon={SECTIONS[id].icon}
      label={t.sections[id]}
      aria-current={id === current ? "page" : undefined}
      ref={id === current ? keepInView : undefined}
      onClick={() => openSettings(id)}
    />
  );
  const [unfolded, setUnfolded] = useState(false);
  // A search or a link can lead into the fold.
  const [seen, setSeen] = useState<SectionId>();
  if (seen !== current) {
    setSeen(current);
    if (ADVANCED.includes(current)) setUnfolded(true);
  }

  return (
    <nav
      aria-label={automation ? t.automationNavigation : t.navigation}
      className={clsx("flex shrink-0 flex-col pr-1 pl-2 md:w-58 lg:w-66", lights ? "w-19" : "w-11")}
    >
      <div data-tauri-drag-region className={clsx("shrink-0", lights ? "h-12" : "h-3.25")} />
      <Entry icon={ArrowLeft} label={t.back} onClick={closeSettings} />
      <div className="overflow-y-auto pb-2">
        {(automation ? AUTOMATION_GROUPS : GROUPS).map(({ group, sections }) => (
          <div key={group} className={GROUP}>
            <p className="px-2 pb-1 text-faint text-small max-md:sr-only">{t.groups[group]}</p>
            {sections.map(entry)}
          </div>
        ))}
        {!automation && (
          <div className={GROUP}>
            <Entry
              icon={unfolded ? ChevronDown : ChevronRight}
              label={t.groups.advanced}
              aria-expanded={unfolded}
              onClick={() => setUnfolded(!unfolded)}
            />
            {unfolded && (
              <div ref={keepInView} className="flex flex-col gap-px">
                {ADVANCED.map(entry)}
              </div>
            )}
          </div>
        )}
      </div>
    </nav>
  );
}

const keepInView = (element: HTMLElement | null) => void element?.scrollIntoView({ block: "nearest" });

function Entry({ icon: Icon, label, ...props }: { icon: LucideIcon; label: string } & ComponentProps<"button">) {
  return (
    <button
      type="button"
      className="flex h-7 lg:h-8 shrink-0 items-center gap-2 rounded-lg px-2 hover:bg-hover aria-[current]:bg-selected max-md:justify-center"
      {...props}
    >
      <span title={label}>
        <Icon className="text-soft" />
      </span>
      <span className="truncate max-md:sr-only">{label}</span>
    </button>
  );
}
