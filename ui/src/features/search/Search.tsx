import { Search as SearchIcon } from "lucide-react";
import { OptionList, useOptionList } from "@/components/OptionList";
import { Badge, ErrorNote, Loading } from "@/components/Status";
import { Finder } from "@/features/palette/Finder";
import type { OverlayProps } from "@/features/palette/overlays";
import { openSession } from "@/features/panes/store";
import { SessionLabel } from "@/features/sidebar/SessionLabel";
import { revealItem } from "@/features/timeline/reveal";
import { useStrings } from "@/i18n";
import type { SearchHit, Snippet } from "@/kernel";
import { useEarlyKey } from "@/lib/useEarlyKey";
import { useSearchQuery } from "./actions";
import { strings } from "./strings";
import { useHits } from "./useHits";

const NOTE = "px-4 py-8 text-center text-caption text-faint";

export function Search({ close }: OverlayProps) {
  const t = useStrings(strings);
  const query = useSearchQuery();
  const words = query.trim();
  const { hits, error, refetch, behind, more, cut, showMore } = useHits(words);

  async function jump({ session, item, snippet }: SearchHit) {
    await close();
    openSession(session.id, session.cwd);
    if (item !== null) revealItem(session.id, item, snippet.matched);
  }
  const noteEnter = useEarlyKey(words, behind, () => hits[0] && jump(hits[0]));

  const options: (SearchHit | "more")[] = more && words ? [...hits, "more"] : hits;
  const list = useOptionList(options, words, (option) => (option === "more" ? showMore() : jump(option)));

  function note() {
    if (!words) return <p className={NOTE}>{t.about}</p>;
    if (error) return <ErrorNote error={error} onRetry={refetch} className="p-3" />;
    if (hits.length > 0) return cut && <p className="px-3 py-1 text-faint text-small">{t.tooMany}</p>;
    return behind ? <Loading className={`${NOTE} justify-center`} /> : <p className={NOTE}>{t.nothing}</p>;
  }

  return (
    <Finder
      label={t.search}
      icon={SearchIcon}
      placeholder={t.search}
      query={query}
      onQuery={(query) => useSearchQuery.setState(query, true)}
      onEarlyEnter={behind ? noteEnter : undefined}
      list={list}
      onClose={close}
    >
      <OptionList tall list={list} label={t.results}>
        {(option) =>
          option === "more" ? <span className="py-0.5 pl-6.5 text-soft">{t.more}</span> : <Hit {...option} />
        }
      </OptionList>
      <div aria-live="polite">{note()}</div>
    </Finder>
  );
}

function Hit({ session, item, at, snippet }: SearchHit) {
  const t = useStrings(strings);
  return (
    <span className="min-w-0 flex-1 py-0.5">
      <span className="flex items-center gap-2">
        <SessionLabel session={session} at={at} title={item === null ? <Marked {...snippet} /> : undefined}>
          {session.archived && <Badge>{t.archived}</Badge>}
        </SessionLabel>
      </span>
      {item !== null && (
        <span className="block truncate pl-6.5 text-caption text-soft">
          <Marked {...snippet} />
        </span>
      )}
    </span>
  );
}

function Marked({ before, matched, after }: Snippet) {
  return (
    <>
      {before}
      <mark className="rounded-sm bg-focus/25 text-ink">{matched}</mark>
      {after}
    </>
  );
}
