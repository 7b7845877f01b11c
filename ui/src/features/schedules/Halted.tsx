import { CalendarX, Check } from "lucide-react";
import { IconButton } from "@/components/Button";
import { toastError } from "@/components/Toasts";
import type { OverlayProps } from "@/features/palette/overlays";
import { openSettings } from "@/features/settings/page";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import type { Schedule } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { labels } from "./labels";
import { changeSchedule } from "./queries";

/** A group of the list of what needs the user. */
export function Halted({ schedules, close }: { schedules: Schedule[] } & OverlayProps) {
  const t = useStrings(labels);
  if (schedules.length === 0) return null;
  return (
    <section aria-label={t.group}>
      <h3 className="pb-1 text-faint text-small">{t.group}</h3>
      <ul>
        {schedules.map(({ id, draft, halt }) => (
          <li key={id} className="-mx-2 flex h-9 items-center gap-1 rounded-lg pr-1 hover:bg-hover">
            <button
              type="button"
              className="flex h-full min-w-0 flex-1 items-center gap-2 rounded-lg px-2 text-left"
              onClick={() => close().then(() => openSettings("schedules"))}
            >
              <CalendarX className="text-warning" />
              <span className="max-w-1/2 shrink-0 truncate">{draft.name}</span>
              <KernelText text={halt?.reason ?? ""} format={revealHidden} className="truncate text-caption text-soft" />
            </button>
            <IconButton
              icon={Check}
              label={t.dismiss(draft.name)}
              onClick={() => changeSchedule({ action: "dismiss", id }).catch(toastError)}
            />
          </li>
        ))}
      </ul>
    </section>
  );
}
