import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/Button";
import { Field } from "@/components/Field";
import { ErrorNote } from "@/components/Status";
import { Select } from "@/features/settings/sections/controls";
import { Card, Empty, Group } from "@/features/settings/sections/Row";
import { useStrings } from "@/i18n";
import { commands, type MemoryKind, type MemoryState, type MemoryView } from "@/kernel";
import { PROJECT_KINDS } from "./changes";
import { addEntry } from "./EntryDialog";
import { EntryRow, STATES } from "./EntryRow";
import { Fullness } from "./parts";
import { Some } from "./Some";
import { strings } from "./strings";

/** As in the protocol's `memory.rs`. */
const LIMITS = { profileEntries: 32, profile: 1375, note: 2200, index: 4000 };

function Foot({ onAdd, children }: { onAdd(): void; children: ReactNode }) {
  const t = useStrings(strings);
  return (
    <div className="flex items-center gap-4 py-2 pr-2 pl-4">
      {children}
      <Button onClick={onAdd}>
        <Plus className="size-3.5" />
        {t.add}
      </Button>
    </div>
  );
}

export function GeneralShelf({ kind, view }: { kind: "profile" | "note"; view: MemoryView }) {
  const t = useStrings(strings);
  const entries = view.entries.filter(({ content }) => content.kind === kind);
  const { profile_entries, profile_characters, notes_characters } = view.usage;
  const isProfile = kind === "profile";
  const used = isProfile ? profile_characters : notes_characters;
  const count = isProfile ? profile_entries : 0;
  const text = [isProfile && t.entriesUsed(count, LIMITS.profileEntries), t.charactersUsed(used, LIMITS[kind])];
  return (
    <Group id={isProfile ? "memory_profile" : "memory_notes"}>
      <Card>
        {entries.length === 0 && <Empty>{t.noEntries}</Empty>}
        <Some items={entries} step={8}>
          {(entry) => <EntryRow key={entry.id} entry={entry} cwd={null} />}
        </Some>
        <Foot onAdd={() => addEntry(null, [kind])}>
          <Fullness
            share={Math.max(used / LIMITS[kind], count / LIMITS.profileEntries)}
            text={text.filter(Boolean).join(" · ")}
          />
        </Foot>
      </Card>
    </Group>
  );
}

export function ProjectShelf({ cwd, view }: { cwd: string; view: MemoryView }) {
  const t = useStrings(strings);
  const [typed, setTyped] = useState("");
  const [kind, setKind] = useState<MemoryKind | "all">("all");
  const [state, setState] = useState<MemoryState | "all">("all");
  const query = typed.trim();
  const found = useQuery({
    queryKey: ["memory", "search", cwd, query],
    queryFn: () => commands.memoryRead(cwd, query),
    enabled: query !== "",
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const own = ({ entries }: MemoryView) => entries.filter(({ content }) => PROJECT_KINDS.includes(content.kind));
  const shown = own((query && found.data) || view).filter(
    (entry) => [entry.content.kind, "all"].includes(kind) && [entry.state, "all"].includes(state),
  );
  const used = view.usage.index_characters;

  return (
    <Card>
      {own(view).length > 0 && (
        <div className="flex flex-wrap gap-2 p-3 [&>button]:w-36">
          <Field
            aria-label={t.search}
            placeholder={t.search}
            className="flex-1 basis-40 text-caption"
            value={typed}
            onChange={setTyped}
          />
          <Select<MemoryKind | "all">
            label={t.kind}
            choices={[
              { value: "all", label: t.allKinds },
              ...PROJECT_KINDS.map((value) => ({ value, label: t.kinds[value] })),
            ]}
            value={kind}
            onChange={setKind}
          />
          <Select<MemoryState | "all">
            label={t.state}
            choices={[
              { value: "all", label: t.allStates },
              ...STATES.map((value) => ({ value, label: t.states[value] })),
            ]}
            value={state}
            onChange={setState}
          />
        </div>
      )}
      {found.error && <ErrorNote error={found.error} className="p-4" />}
      {shown.length === 0 && <Empty>{own(view).length > 0 ? t.noMatches : t.noEntries}</Empty>}
      <Some items={shown} step={15}>
        {(entry) => <EntryRow key={entry.id} entry={entry} cwd={cwd} />}
      </Some>
      <Foot onAdd={() => addEntry(cwd, PROJECT_KINDS, kind === "all" ? undefined : kind)}>
        <Fullness share={used / LIMITS.index} text={t.detail(t.index) + t.charactersUsed(used, LIMITS.index)} />
      </Foot>
    </Card>
  );
}
