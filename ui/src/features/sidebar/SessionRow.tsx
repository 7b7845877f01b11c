import clsx from "clsx";
import { Ellipsis, GitBranch, GitFork } from "lucide-react";
import { type KeyboardEvent, type MouseEvent, memo, useEffect, useRef } from "react";
import { UnreadDot } from "@/features/attention/UnreadDot";
import { contentOf, openBeside, openSession, usePanes } from "@/features/panes/store";
import { SessionMark, SessionState, useTitle } from "@/features/session/SessionState";
import { useLocale, useStrings } from "@/i18n";
import { formatAge } from "@/i18n/format";
import type { Session } from "@/kernel";
import { hideCard, showCardSoon } from "./HoverCard";
import { useRowMenu } from "./RowMenu";
import { passFocusOn, takeFocusIfMoved } from "./rows";
import { strings } from "./strings";
import { putAway, rename } from "./tidy";

export const SessionRow = memo(({ session, now }: { session: Session; now: number }) => {
  const t = useStrings(strings);
  const locale = useLocale();
  const title = useTitle(session);
  const current = usePanes((state) => contentOf(state, state.focused).session === session.id);
  const menuOpen = useRowMenu((opened) => opened?.session.id === session.id);
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => takeFocusIfMoved(button.current), []);
  // A row that goes from under the pointer is never left.
  useEffect(() => hideCard, []);

  function openMenu(at: DOMRect) {
    hideCard();
    if (button.current) useRowMenu.setState({ session, row: button.current, at }, true);
  }

  function onContextMenu(event: MouseEvent) {
    event.preventDefault();
    const byPointer = event.button === 2 || event.ctrlKey;
    openMenu(byPointer ? new DOMRect(event.clientX, event.clientY) : event.currentTarget.getBoundingClientRect());
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    const { key, currentTarget: row } = event;
    if (key === "F2") rename(session);
    else if (key === "ContextMenu" || (key === "F10" && event.shiftKey)) openMenu(row.getBoundingClientRect());
    else if ((key === "Delete" || (key === "Backspace" && event.metaKey)) && !event.repeat) {
      passFocusOn(row);
      putAway(session, "deleted");
    } else return;
    event.preventDefault();
  }

  return (
    <li
      className={clsx("group relative rounded-lg", current ? "bg-selected" : menuOpen ? "bg-hover" : "hover:bg-hover")}
      onContextMenu={onContextMenu}
      onPointerEnter={(event) => showCardSoon(session, event.currentTarget)}
      onPointerLeave={hideCard}
      onPointerDown={hideCard}
    >
      <button
        ref={button}
        type="button"
        data-testid="session-row"
        data-row={session.id}
        data-cwd={session.cwd}
        data-own-keys="F2"
        aria-current={current}
        className={clsx(
          "flex h-8 w-full items-center gap-2 rounded-lg pr-2 pl-4 text-left group-hover:pr-8",
          !current && !session.unread && "text-soft",
        )}
        onClick={(event) => (event.metaKey || event.ctrlKey ? openBeside : openSession)(session.id, session.cwd)}
        onKeyDown={onKeyDown}
      >
        <SessionMark session={session} />
        <span className="flex-1 truncate">{title}</span>
        {session.origin && <GitFork className="size-3 text-faint" />}
        {session.worktree && <GitBranch className="size-3 text-faint" />}
        {session.unread && <UnreadDot className="absolute left-1.25" />}
        <SessionState session={session} />
        {session.state === "idle" && (
          <span className="shrink-0 text-faint text-small tabular-nums group-hover:hidden">
            {formatAge(now - session.updated_at, locale)}
          </span>
        )}
      </button>
      {/* For the pointer. The keyboard has the menu key, and needs no second stop on each row. */}
      <button
        type="button"
        tabIndex={-1}
        aria-label={t.sessionMenu}
        aria-haspopup="menu"
        className="absolute top-1 right-1 hidden size-6 place-items-center rounded-md text-soft hover:bg-hover hover:text-ink group-hover:grid"
        onClick={(event) => openMenu(event.currentTarget.getBoundingClientRect())}
      >
        <Ellipsis className="size-3.5" />
      </button>
    </li>
  );
});
