// What the dialogs for forking and comparing share.

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useId } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { ErrorNote } from "@/components/Status";
import { strings as composerStrings } from "@/features/composer/strings";
import { Monogram } from "@/features/harnesses/Monogram";
import { useHarness, useHarnesses } from "@/features/harnesses/queries";
import { withTrust } from "@/features/projects/trust";
import { Select } from "@/features/settings/sections/controls";
import { Progress } from "@/features/worktrees/Progress";
import { follow, useSetUps } from "@/features/worktrees/setUp";
import { useStrings } from "@/i18n";
import type { Access, HarnessId, Session } from "@/kernel";
import { strings } from "./strings";

interface PickerProps<T> {
  label: string;
  value: T;
  onChange(value: T): void;
}

export function HarnessPicker(props: PickerProps<HarnessId>) {
  const installed = useHarnesses().data?.filter((harness) => harness.installed) ?? [];
  const choices = installed.map(({ id, name }) => ({ value: id, label: name, icon: <Monogram name={name} /> }));
  return <Select {...props} choices={choices} shown={useHarness(props.value)?.name ?? props.value} />;
}

export function AccessPicker({ harness, ...props }: PickerProps<Access> & { harness: HarnessId }) {
  const { levels } = useStrings(composerStrings);
  const offered = useHarness(harness)?.capabilities.access ?? [];
  const choices = offered.map((value) => ({ value, label: levels[value].name, description: levels[value].help }));
  return <Select {...props} choices={choices} shown={levels[props.value].name} />;
}

/** Only one dialog is open at a time. */
const SET_UP = "fork";

interface MakingProps {
  title: string;
  description: string;
  verb: string;
  project: string;
  /** Opens the stream that makes the session. Null while the form is incomplete. */
  open: Parameters<typeof follow>[1] | null;
  /** What to say while that runs, if no worktree is made. */
  doing?: string;
  close(made: Session | null): void;
  children: ReactNode;
}

/** A form that ends in a new session. Closing it calls the work off; Mod+Enter submits it from any field. */
export function Making({ title, description, verb, project, open, doing, close, children }: MakingProps) {
  const t = useStrings(strings);
  const form = useId();
  const making = useMutation({
    mutationFn: (stream: NonNullable<typeof open>) =>
      withTrust(project, async () => {
        const made = await follow(SET_UP, stream);
        if (made) close(made);
      }),
  });
  useEffect(() => () => useSetUps.getState()[SET_UP]?.end(), []);
  const submit = () => open && !making.isPending && making.mutate(open);
  const footer = (
    <>
      <Button onClick={() => close(null)}>{t.cancel}</Button>
      <Button variant="primary" type="submit" form={form} disabled={!open || making.isPending}>
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog title={title} description={description} footer={footer} onClose={() => close(null)}>
      <form
        id={form}
        className="flex flex-col gap-3"
        onSubmit={(event) => {
          event.preventDefault();
          submit();
        }}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.nativeEvent.isComposing) return;
          event.preventDefault();
          submit();
        }}
      >
        {children}
      </form>
      <Progress draft={SET_UP} doing={doing} />
      {making.error && <ErrorNote error={making.error} />}
    </Dialog>
  );
}
