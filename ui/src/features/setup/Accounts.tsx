import { useMutation } from "@tanstack/react-query";
import { Pin, Trash2 } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { Field } from "@/components/Field";
import { Badge, ErrorNote } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { refreshHarnesses } from "@/features/harnesses/queries";
import { changeSetting, useSettings } from "@/features/settings/settings";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { type Account, commands, type HarnessInfo } from "@/kernel";
import { CheckState } from "./CheckState";
import { useCheck } from "./checks";
import { offerErrand } from "./errands";
import { strings } from "./strings";

export function Accounts({ harness, accounts }: { harness: HarnessInfo; accounts: Account[] }) {
  const t = useStrings(strings);
  const chosen = useSettings((settings) => settings.harness[harness.id]?.account);
  const usual = accounts.find(({ name }) => name === chosen) ?? null;
  const [typed, setTyped] = useState("");
  const add = useMutation({
    mutationFn: () => commands.accountAdd(harness.id, typed, null),
    onSuccess() {
      setTyped("");
      refreshHarnesses();
    },
  });
  const ready = typed.trim() !== "" && !add.isPending;
  const submit = () => ready && add.mutate();

  return (
    <>
      <ul aria-label={t.accountsOf(harness.name)} className="divide-y rounded-lg border bg-card">
        {[null, ...accounts].map((account) => (
          <AccountRow
            key={account?.name ?? ""}
            harness={harness}
            account={account}
            usual={accounts.length > 0 ? account === usual : null}
          />
        ))}
      </ul>
      <div className="flex gap-2">
        <Field
          aria-label={t.accountName}
          placeholder={t.accountName}
          className="flex-1"
          value={typed}
          onChange={(text) => {
            setTyped(text);
            add.reset();
          }}
          onEnter={submit}
        />
        <Button className="h-9" disabled={!ready} onClick={submit}>
          {t.addAccount}
        </Button>
      </div>
      {add.error && <ErrorNote error={add.error} />}
    </>
  );
}

interface AccountRowProps {
  harness: HarnessInfo;
  /** Null for the harness's own login. */
  account: Account | null;
  /** Whether new sessions start with it. Null while there is no other. */
  usual: boolean | null;
}

function AccountRow({ harness, account, usual }: AccountRowProps) {
  const t = useStrings(strings);
  const { id } = harness;
  const name = account?.name ?? null;
  const check = useCheck(harness, name);
  const command = account?.login ?? harness.login;
  const title = name ? `${harness.name} (${name})` : harness.name;
  const problem = name && (check.error?.message ?? check.data?.failure?.message);
  return (
    <li className="flex flex-wrap items-center gap-x-3 gap-y-1 py-2 pr-2 pl-3">
      <div className="min-w-0 flex-[1_1_8em]">
        <p className="flex items-center gap-2">
          <span className="truncate">{name ?? t.ownAccount}</span>
          {usual && <Badge>{t.newSessions}</Badge>}
        </p>
        <p title={account?.folder} className="select-text truncate text-small text-soft">
          {account?.folder ?? t.ownFolder}
        </p>
      </div>
      <CheckState check={check} />
      {command && (
        <Button
          variant={check.data?.login === "signed_out" ? "primary" : "secondary"}
          aria-label={t.errands.login(title)}
          onClick={() => offerErrand({ program: { type: "login", harness: id, account: name }, name: title, command })}
        >
          {t.signIn}
        </Button>
      )}
      {usual !== null && (
        <div className="flex w-12">
          <IconButton
            small
            icon={Pin}
            label={t.startNewWith(name ?? t.ownAccount)}
            aria-pressed={usual}
            className="aria-pressed:text-ink aria-pressed:*:fill-current"
            onClick={() => changeSetting("harness", id, "account", name)}
          />
          {name && (
            <IconButton
              small
              icon={Trash2}
              label={t.remove(name)}
              onClick={() => commands.accountRemove(id, name).then(refreshHarnesses, toastError)}
            />
          )}
        </div>
      )}
      {problem && (
        <KernelText as="p" text={problem} className="w-full select-text text-danger text-small wrap-anywhere" />
      )}
    </li>
  );
}
