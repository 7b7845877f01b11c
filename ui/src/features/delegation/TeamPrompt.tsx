import { Users } from "lucide-react";
import { Badge } from "@/components/Status";
import { useStrings } from "@/i18n";
import type { Chip } from "@/kernel";
import { Clamped } from "./Clamped";
import { strings } from "./strings";

/** A prompt that the team sent. It stands on the left, so that it never passes for the user's. */
export function TeamPrompt({ text, chip, whole }: { text: string; chip: Chip; whole: boolean }) {
  const t = useStrings(strings);
  if (chip.source.type !== "team") return null;
  const { from, task } = chip.source;
  // The chip is the line that the heading stands for.
  const body = whole ? text : text.slice(chip.end).trim();
  return (
    <div data-testid="team-prompt" className="my-3 max-w-160 rounded-xl rounded-tl-xs border px-3 py-2">
      <p className="mb-1 flex items-center gap-1.5 text-small text-soft">
        <Users className="size-3" />
        <span className="truncate font-medium">
          {from.type === "member" ? t.from(chip.label) : t.senders[from.type]}
        </span>
        {task !== null && <Badge>{t.ofTask(task)}</Badge>}
      </p>
      <Clamped text={body} whole={whole}>
        <p className="cursor-auto select-text whitespace-pre-wrap text-caption text-soft wrap-anywhere">{body}</p>
      </Clamped>
    </div>
  );
}
