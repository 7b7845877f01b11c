import { Pause, Play } from "lucide-react";
import { type KeyboardEvent, useRef } from "react";
import { Button, IconButton } from "@/components/Button";
import { Menu, MenuChoices } from "@/components/Menu";
import { useLocale, useStrings } from "@/i18n";
import { strings } from "./strings";
import { type Playback, SPEEDS } from "./usePlayback";
import "@/features/trajectory/trajectory.css";

export function Scrubber({ playback, exported }: { playback: Playback; exported: boolean }) {
  const t = useStrings(strings);
  const locale = useLocale();
  const { step, last, at, past, playing, speed, seek, toggle } = playback;
  const slider = useRef<HTMLInputElement>(null);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== " ") return;
    event.preventDefault();
    toggle();
  }

  function leave() {
    seek(last);
    slider.current?.focus();
  }

  return (
    <div className="flex h-10 shrink-0 items-center gap-1 border-t px-1.5">
      <IconButton
        icon={playing ? Pause : Play}
        label={playing ? t.pausePlayback : t.play}
        disabled={last < 2}
        className="*:size-3 *:fill-current"
        onClick={toggle}
      />
      <Menu
        side="top"
        trigger={
          <Button variant="ghost" aria-label={t.speedIs(speed)} className="px-1.5! tabular-nums">
            {`${speed}×`}
          </Button>
        }
      >
        <MenuChoices
          label={t.speed}
          choices={SPEEDS.map((value) => ({ value, label: `${value}×` }))}
          value={speed}
          onChange={playback.setSpeed}
        />
      </Menu>
      <input
        ref={slider}
        type="range"
        aria-label={t.scrubber}
        aria-valuetext={t.position(step, last)}
        min={1}
        max={last}
        value={step}
        disabled={last < 2}
        className="scrubber mx-1 min-w-0 flex-1"
        style={{
          backgroundSize: `${last > 1 ? (100 * (step - 1)) / (last - 1) : 0}% 4px, 100% 4px`,
          // The present is the usual state, and needs no colour.
          ...(past
            ? {}
            : {
                backgroundImage: "linear-gradient(var(--line), var(--line)), linear-gradient(var(--line), var(--line))",
              }),
        }}
        onChange={({ target }) => seek(target.valueAsNumber)}
        onKeyDown={onKeyDown}
      />
      {/* Of one width, so that the slider does not change under the pointer. */}
      <div className="flex @md:w-[13.5em] w-[7.5em] shrink-0 items-center justify-end gap-2 text-faint text-small tabular-nums">
        {past ? (
          <>
            <span className="@max-md:hidden">
              {at !== undefined && new Date(at).toLocaleTimeString(locale, { hourCycle: "h23" })}
            </span>
            <Button className="h-6! px-2! text-small!" onClick={leave}>
              {exported ? t.toEnd : t.toNow}
            </Button>
          </>
        ) : (
          <span className="truncate pr-2">
            <span className="@max-md:hidden">{t.steps(last)}</span>
            {!exported && <span className="@md:pl-2 text-ink">{t.now}</span>}
          </span>
        )}
      </div>
    </div>
  );
}
