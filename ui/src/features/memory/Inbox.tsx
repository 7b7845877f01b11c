import { useMutation } from "@tanstack/react-query";
import { Pencil } from "lucide-react";
import { useRef } from "react";
import { Button, IconButton } from "@/components/Button";
import { Badge, ErrorNote, Spinner } from "@/components/Status";
import { Card, Empty, Group, LINE } from "@/features/settings/sections/Row";
import { useSettings } from "@/features/settings/settings";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import type { MemoryChange, MemoryDraft, MemoryEntry, MemoryProposal, MemoryView } from "@/kernel";
import { baseName } from "@/lib/paths";
import { changeMemory, compact } from "./changes";
import { editEntry, kindsIn } from "./EntryDialog";
import { Facts, ITEM, Words } from "./parts";
import { Some } from "./Some";
import { strings } from "./strings";

export function Inbox({ view }: { view: MemoryView }) {
  const t = useStrings(strings);
  const list = useRef<HTMLDivElement>(null);
  // The buttons go with their row, and the keyboard would have to start from the top of the page.
  const keepFocus = () => list.current?.focus({ preventScroll: true });
  return (
    <Group id="memory_inbox">
      <div ref={list} tabIndex={-1} className="outline-none">
        <Card>
          {/* First, so that a jump to the inbox does not put the focus on Accept. */}
          <Compact />
          {view.inbox.length === 0 && <Empty>{t.noProposals}</Empty>}
          <Some items={view.inbox} step={10}>
            {(proposal) => (
              <ProposalRow
                key={proposal.id}
                proposal={proposal}
                replaced={view.entries.find(({ id }) => id === proposal.content.replaces)}
                onAnswer={keepFocus}
              />
            )}
          </Some>
        </Card>
      </div>
    </Group>
  );
}

interface ProposalProps {
  proposal: MemoryProposal;
  /** Known only if it is of the project in view. */
  replaced?: MemoryEntry;
  onAnswer(): void;
}

function ProposalRow({ proposal, replaced, onAnswer }: ProposalProps) {
  const t = useStrings(strings);
  const { id, content, project, promote_to } = proposal;
  // A proposal knows its own project, whose folder may be gone.
  const answering = useMutation({ mutationFn: (change: MemoryChange) => changeMemory(null, change) });
  function answer(change: MemoryChange) {
    onAnswer();
    answering.mutate(change);
  }
  async function edit() {
    const change = (content: MemoryDraft): MemoryChange => ({ type: "accept", id, content });
    const kinds = promote_to ? [] : kindsIn(project);
    if (await editEntry({ purpose: "accept", cwd: project, content, kinds, change })) onAnswer();
  }

  return (
    <div data-testid="memory-proposal" className={ITEM}>
      <div className="min-w-0 flex-1">
        <Words content={content} />
        {content.replaces && (
          <p className="text-caption text-soft wrap-anywhere">
            {t.detail(t.replaces)}
            {replaced?.content.text ?? content.replaces}
          </p>
        )}
        {promote_to && <p className="text-caption text-soft wrap-anywhere">{t.writesTo(promote_to)}</p>}
        <Facts source={proposal.source} date={proposal.date}>
          <Badge>{t.kinds[content.kind]}</Badge>
          {proposal.untrusted && <Badge tone="warning">{t.untrusted}</Badge>}
          <span title={project ?? undefined}>{project ? baseName(project) : t.everyProject}</span>
        </Facts>
        {answering.error && <ErrorNote error={answering.error} className="mt-2" />}
      </div>
      <div className="flex gap-1.5">
        <Button disabled={answering.isPending} onClick={() => answer({ type: "accept", id, content: null })}>
          {t.accept}
        </Button>
        <Button variant="ghost" disabled={answering.isPending} onClick={() => answer({ type: "reject", id })}>
          {t.reject}
        </Button>
        <IconButton icon={Pencil} label={t.titles.accept} onClick={edit} />
      </div>
    </div>
  );
}

function Compact() {
  const t = useStrings(strings);
  const isOff = useSettings(({ memory }) => memory.mode === "off");
  const { mutate, data: round, error, isPending } = useMutation({ mutationFn: () => compact(null) });
  return (
    <div className={LINE}>
      <p role="status" className="min-w-0 flex-1 text-caption text-soft wrap-anywhere">
        {round ? t.distilled(round) : t.compactHelp} {round?.more && t.more}{" "}
        {round?.model_problem && (
          <>
            {t.modelFailed} <KernelText text={round.model_problem} />
          </>
        )}
      </p>
      <Button disabled={isOff} onClick={() => isPending || mutate()}>
        {isPending && <Spinner />}
        {t.compact}
      </Button>
      {error && <ErrorNote error={error} className="w-full" />}
    </div>
  );
}
