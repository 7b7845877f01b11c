import { useState } from "react";
import { FormRow, TextBox, TextLine } from "@/components/Form";
import { toastError } from "@/components/Toasts";
import { Switch } from "@/features/settings/sections/controls";
import { Segments } from "@/features/usage/Segments";
import { useStrings } from "@/i18n";
import { commands, type SessionId } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { queryClient } from "@/lib/queryClient";
import type { Step } from "./actions";
import { Files, GitForm, type StepProps, Unavailable } from "./parts";
import { statusQuery } from "./queries";
import { strings } from "./strings";
import { UnfinishedTasks } from "./UnfinishedTasks";

const DIALOGS = { commit: Commit, merge: Merge, push: Push, pull_request: PullRequest };

/** So that a second click, while the status is being read, does not queue a second dialog. */
let reading = false;

export async function openGitDialog(step: Step, session: SessionId, cwd: string) {
  if (reading) return;
  reading = true;
  const status = await commands.gitStatus(cwd, session).catch(toastError);
  reading = false;
  if (status === undefined) return;
  queryClient.setQueryData(statusQuery(cwd, session).queryKey, status);
  const Form = DIALOGS[step];
  await showDialog((close) =>
    status ? (
      <Form session={session} cwd={cwd} status={status} close={close} />
    ) : (
      <NoRepository step={step} close={close} />
    ),
  );
}

function NoRepository({ step, close }: { step: Step; close(): void }) {
  const t = useStrings(strings);
  return <Unavailable title={t[step]} why={t.noRepository} close={close} />;
}

function Commit(props: StepProps) {
  const { status, close } = props;
  const t = useStrings(strings);
  const [message, setMessage] = useState(status.message);
  if (status.changed === 0 && !status.merging) return <Unavailable title={t.commit} why={t.clean} close={close} />;
  return (
    <GitForm
      {...props}
      title={t.commitTitle(status.branch)}
      verb={t.commit}
      action={message.trim() ? { type: "commit", message } : null}
    >
      <TextBox label={t.message} value={message} onChange={setMessage} />
      {status.changed > 0 && <Files label={t.files} status={status} />}
    </GitForm>
  );
}

function Merge(props: StepProps) {
  const { status, close } = props;
  const t = useStrings(strings);
  const [squash, setSquash] = useState(false);
  const [typed, setTyped] = useState<string | null>(null);
  if (!status.can_merge || !status.base) return <Unavailable title={t.merge} why={t.noBase} close={close} />;
  const { name, ahead, behind } = status.base;
  const message = typed ?? (squash ? status.title : status.message);
  const needsMessage = squash || status.changed > 0;
  const action = { type: "merge", squash, message: needsMessage ? typed : null } as const;
  const methods = [
    { value: false, label: t.mergeCommit },
    { value: true, label: t.squash },
  ];
  return (
    <GitForm
      {...props}
      title={t.mergeTitle(name)}
      description={t.mergeHelp}
      verb={t.merge}
      action={needsMessage && !message.trim() ? null : action}
    >
      {ahead > 0 && <p>{t.toMerge(ahead)}</p>}
      <UnfinishedTasks session={props.session} />
      <div className="flex">
        <Segments label={t.method} choices={methods} value={squash} onChange={setSquash} />
      </div>
      {needsMessage && <TextBox label={t.message} value={message} onChange={setTyped} />}
      {status.changed > 0 && <Files label={t.committedFirst} status={status} />}
      {behind > 0 && !status.merging && <p className="text-caption text-soft">{t.baseMoved(name, behind)}</p>}
    </GitForm>
  );
}

function Push(props: StepProps) {
  const { branch, remote, pushed, changed } = props.status;
  const t = useStrings(strings);
  if (!branch || !remote) return <Unavailable title={t.push} why={t.noRemote} close={props.close} />;
  return (
    <GitForm {...props} title={t.pushTitle(branch, remote)} verb={t.push} action={{ type: "push" }}>
      <p>{pushed ? t.toPush(pushed.ahead) : t.newOnRemote}</p>
      {pushed && pushed.behind > 0 && <p className="text-caption text-warning">{t.remoteAhead(pushed.behind)}</p>}
      {changed > 0 && <p className="text-caption text-warning">{t.leftOut(changed)}</p>}
    </GitForm>
  );
}

function PullRequest(props: StepProps) {
  const { status, close } = props;
  const t = useStrings(strings);
  const [title, setTitle] = useState(status.title);
  const [body, setBody] = useState("");
  const [draft, setDraft] = useState(false);
  if (!status.remote || !status.base)
    return <Unavailable title={t.pull_request} why={status.remote ? t.onBase : t.noRemote} close={close} />;
  return (
    <GitForm
      {...props}
      title={t.pullRequestTitle(status.base.name)}
      description={t.pullRequestHelp}
      verb={t.create}
      action={title.trim() ? { type: "pull_request", title, body, draft } : null}
    >
      <TextLine label={t.title} value={title} onChange={setTitle} />
      <TextBox label={t.body} value={body} onChange={setBody} />
      <FormRow label={t.draft}>
        <Switch label={t.draft} on={draft} onChange={setDraft} />
      </FormRow>
      {status.changed > 0 && <p className="text-caption text-warning">{t.leftOut(status.changed)}</p>}
    </GitForm>
  );
}
