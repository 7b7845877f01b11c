import { useMutation } from "@tanstack/react-query";
import { ArrowRight, ArrowUp, ChevronDown } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { Menu, MenuChoices } from "@/components/Menu";
import { toastError } from "@/components/Toasts";
import { useLocale, useStrings } from "@/i18n";
import { formatMoment } from "@/i18n/format";
import { commands, type Party, type TeamMessage, type TeamNews } from "@/kernel";
import { isSubmit } from "@/lib/keys";
import { withoutEscapes } from "@/lib/text";
import { useBench } from "./bench";
import { LEAD, membersOf, partyOf } from "./parts";
import { PartyMark, usePartyName } from "./signs";
import { strings } from "./strings";

const PAGE = 100;
/** A longer message is folded. */
const SHORT = /^[^\n]{0,200}(\n[^\n]{0,60}){0,2}$/;

/** The reversed column opens at the latest message, and stays there as more arrive. */
export function Messages() {
  const t = useStrings(strings);
  const { messages } = useBench().team;
  const [count, setCount] = useState(PAGE);
  const hidden = messages.length - count;
  if (messages.length === 0) return <p className="m-auto p-6 text-center text-caption text-faint">{t.noMessages}</p>;
  return (
    <section
      aria-label={t.views.messages}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      className="relative flex min-h-0 flex-1 flex-col-reverse overflow-y-auto -outline-offset-2"
    >
      <div className="mb-auto px-3 py-1.5">
        {hidden > 0 && (
          <Button variant="ghost" className="w-full" onClick={() => setCount(count + PAGE)}>
            {t.earlier(Math.min(hidden, PAGE))}
          </Button>
        )}
        <ol>
          {messages.slice(-count).map((message) => (
            <Message key={message.id} message={message} />
          ))}
        </ol>
      </div>
    </section>
  );
}

function Message({ message: { from, to, text, at, delivered, about } }: { message: TeamMessage }) {
  const t = useStrings(strings);
  const locale = useLocale();
  const { team } = useBench();
  const nameOf = usePartyName(team);
  const [whole, setWhole] = useState(false);
  /** Reins writes to the lead in English, so its news is first said in the user's language. */
  function headlineOf(news: TeamNews) {
    if (news.type === "task") return t.news.task(news.task);
    return "member" in news ? t.news[news.type](nameOf(partyOf(news.member))) : t.news[news.type];
  }
  const headline = about && locale !== "en" ? headlineOf(about) : null;
  const long = headline !== null || !SHORT.test(text);
  return (
    <li data-testid="team-message" className="py-1.5 text-small">
      <div className="flex items-center gap-1.5">
        <PartyMark team={team} party={from} />
        <span className="truncate font-medium">{nameOf(from)}</span>
        <ArrowRight role="img" aria-label={t.to} className="size-3 text-faint" />
        <PartyMark team={team} party={to} />
        <span className="truncate text-soft">{nameOf(to)}</span>
        <span className="ml-auto shrink-0 pl-1 text-faint tabular-nums">
          {delivered || to.type === "user" ? formatMoment(at, Date.now(), locale) : t.undelivered}
        </span>
      </div>
      <div className="mt-1 ml-2 border-l pl-3.75">
        <p
          className={`select-text whitespace-pre-wrap text-caption text-soft wrap-anywhere ${long && !whole ? "line-clamp-3" : ""}`}
        >
          {(!whole && headline) || withoutEscapes(text)}
        </p>
        {long && (
          <button
            type="button"
            aria-expanded={whole}
            className="min-h-6 rounded-sm text-link hover:underline"
            onClick={() => setWhole(!whole)}
          >
            {whole ? t.less : t.more}
          </button>
        )}
      </div>
    </li>
  );
}

/** It belongs to the workbench, so that a look at a task or at the past loses no typed words. */
export interface Letter {
  to: Party;
  text: string;
  /** The box takes the focus once it is shown. */
  wanted: boolean;
}

export function MessageBox({
  letter,
  onChange,
}: {
  letter: Letter;
  onChange(change: (letter: Letter) => Letter): void;
}) {
  const t = useStrings(strings);
  const { lead, team } = useBench();
  const nameOf = usePartyName(team);
  const box = useRef<HTMLTextAreaElement>(null);
  const parties = [LEAD, ...membersOf(team).map(({ id }) => partyOf(id))];
  const keyOf = (party: Party) => (party.type === "member" ? party.member : 0);
  const to = parties.find((party) => keyOf(party) === keyOf(letter.to)) ?? LEAD;
  const { mutate, isPending } = useMutation({
    mutationFn: (text: string) => commands.teamAct(lead.id, { type: "message", to, text, awaits_reply: false }),
    onSuccess: (_, sent) =>
      onChange((now) => (now.text.startsWith(sent) ? { ...now, text: now.text.slice(sent.length) } : now)),
    onError: toastError,
  });
  const ready = letter.text.trim() !== "" && !isPending;

  useEffect(() => {
    if (!letter.wanted) return;
    box.current?.focus();
    onChange((now) => ({ ...now, wanted: false }));
  }, [letter.wanted, onChange]);

  function onKeyDown(event: KeyboardEvent) {
    if (!isSubmit(event)) return;
    event.preventDefault();
    if (ready) mutate(letter.text);
  }

  return (
    <div className="m-2 mt-0 flex shrink-0 items-end gap-1 rounded-lg border bg-card p-1 focus-within:border-ink/30">
      <Menu
        side="top"
        finalFocus={box}
        trigger={
          <Button variant="ghost" aria-label={t.recipientIs(nameOf(to))} className="gap-0.5! rounded-md! px-1!">
            <PartyMark team={team} party={to} />
            <ChevronDown className="size-3" />
          </Button>
        }
      >
        <MenuChoices
          label={t.recipient}
          value={keyOf(to)}
          choices={parties.map((party) => ({
            value: keyOf(party),
            label: nameOf(party),
            icon: <PartyMark team={team} party={party} />,
          }))}
          onChange={(key) => onChange((now) => ({ ...now, to: key === 0 ? LEAD : partyOf(key) }))}
        />
      </Menu>
      <textarea
        ref={box}
        rows={letter.text.includes("\n") || letter.text.length > 32 ? 3 : 1}
        aria-label={t.messageTo(nameOf(to))}
        placeholder={t.messageTo(nameOf(to))}
        className="min-w-0 flex-1 resize-none py-1 text-caption outline-none"
        value={letter.text}
        onChange={({ target: { value } }) => onChange((now) => ({ ...now, text: value }))}
        onKeyDown={onKeyDown}
      />
      <IconButton
        small
        variant="primary"
        icon={ArrowUp}
        label={t.send}
        disabled={!ready}
        className="m-0.5"
        onClick={() => mutate(letter.text)}
      />
    </div>
  );
}
