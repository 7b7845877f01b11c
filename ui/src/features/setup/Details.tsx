import { Check as Tick } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/Button";
import { ExternalLink } from "@/components/ExternalLink";
import { ErrorNote } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { strings as composerStrings } from "@/features/composer/strings";
import { joinCommandLine, splitCommandLine } from "@/features/harnesses/commandLine";
import { isBuiltIn, refreshHarnesses, useHarnessOptions } from "@/features/harnesses/queries";
import { strings as harnessStrings } from "@/features/harnesses/strings";
import { openProviders } from "@/features/providers/open";
import { TextSetting } from "@/features/settings/sections/controls";
import { ModelDefaults } from "@/features/settings/sections/ModelDefaults";
import { saveSetting, useSettings } from "@/features/settings/settings";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { commands, type HarnessInfo } from "@/kernel";
import { plainOutput } from "@/lib/text";
import { Accounts } from "./Accounts";
import { type Check, examineAgain } from "./checks";
import { offerErrand } from "./errands";
import { HazardNote } from "./HazardNote";
import { type Ability, strings } from "./strings";

/** What an opened row holds. */
export function Details({ harness, check }: { harness: HarnessInfo; check: Check }) {
  const t = useStrings(strings);
  const { access, levels } = useStrings(composerStrings);
  const { id, name, installed, accounts } = harness;
  const narrowed = useHarnessOptions(id, null, check.data?.failure === null).data?.capabilities;
  const capabilities = narrowed ?? harness.capabilities;
  const has = { ...capabilities, interactive: harness.interactive };
  const abilities = Object.keys(t.ability) as Ability[];
  const lacking = abilities.filter((ability) => !has[ability]).map((ability) => t.ability[ability]);

  return (
    <div className="flex flex-col gap-4 border-t bg-surface p-4 text-caption">
      {capabilities.hazard && <HazardNote name={name} hazard={capabilities.hazard} className="rounded-lg" />}
      <dl className="grid grid-cols-[9em_minmax(0,1fr)] items-baseline gap-4">
        {installed && (
          <Fact label={t.status}>
            <Status harness={harness} check={check} />
          </Fact>
        )}
        <Fact label={access}>
          <Ticks names={capabilities.access.map((level) => levels[level].name)} />
        </Fact>
        <Fact label={t.abilities}>
          <Ticks names={abilities.filter((ability) => has[ability]).map((ability) => t.ability[ability])} />
          {lacking.length > 0 && <p className="text-small text-soft">{t.lacks(lacking.join(" · "))}</p>}
        </Fact>
        <Fact label={t.bridge}>{t.bridges[capabilities.bridge]}</Fact>
        <Fact label={t.proof}>
          <Proof harness={harness} />
        </Fact>
        {installed && accounts && (
          <Fact label={t.accounts} help={t.accountsHelp}>
            <Accounts harness={harness} accounts={accounts} />
          </Fact>
        )}
        {installed && (
          <Fact label={t.model}>
            <ModelDefaults harness={harness} ask={false} />
          </Fact>
        )}
        {isBuiltIn(harness) ? (
          <Fact label={t.providers}>
            <Button className="self-start" onClick={() => openProviders()}>
              {installed ? t.manageProviders : t.addProvider}
            </Button>
          </Fact>
        ) : (
          <Starting harness={harness} />
        )}
      </dl>
      {!harness.verified && (
        <Button className="self-start" onClick={() => commands.harnessRemove(id).then(refreshHarnesses, toastError)}>
          {t.remove(name)}
        </Button>
      )}
    </div>
  );
}

function Fact({ label, help, children }: { label: string; help?: string; children: ReactNode }) {
  return (
    <>
      <dt className="text-soft">{label}</dt>
      <dd className="flex flex-col gap-1.5">
        {children}
        {help && <p className="text-small text-soft">{help}</p>}
      </dd>
    </>
  );
}

const Ticks = ({ names }: { names: string[] }) => (
  <p className="flex flex-wrap gap-x-4 gap-y-1">
    {names.map((name) => (
      <span key={name} className="whitespace-nowrap">
        <Tick className="mr-1 inline size-3.5 align-[-2px] text-success" />
        {name}
      </span>
    ))}
  </p>
);

function Status({ harness: { id, name, login, update, accounts }, check }: { harness: HarnessInfo; check: Check }) {
  const t = useStrings(strings);
  const { data, error, isFetching, refetch } = check;
  const signedOut = data?.login === "signed_out";
  // The second is for a harness that is never checked unasked.
  const checkAgain = () => examineAgain(id).then(() => refetch({ cancelRefetch: false }));
  function summary(): string {
    if (!data) return isFetching ? t.checking : t.notStarted;
    if (signedOut) return t.signInFirst;
    if (data.failure) return t.failed;
    return data.login === "unknown" ? t.loginUnknown(t.answered(data.models)) : t.answered(data.models);
  }
  return (
    <>
      {error ? <ErrorNote error={error} /> : <p role="status">{summary()}</p>}
      {data?.failure && (
        <p className="line-clamp-6 select-text whitespace-pre-wrap text-small text-soft wrap-anywhere">
          <KernelText text={data.failure.message} format={plainOutput} />
          {data.failure.stderr && (
            <span lang="en">{plainOutput(["", ...data.failure.stderr.split("\n").slice(-3)].join("\n"))}</span>
          )}
        </p>
      )}
      <div className="mt-0.5 flex flex-wrap gap-2">
        {/* With accounts, each has a button of its own. */}
        {login && !accounts && (
          <Button
            variant={signedOut ? "primary" : "secondary"}
            onClick={() =>
              offerErrand({ program: { type: "login", harness: id, account: null }, name, command: login })
            }
          >
            {t.signIn}
          </Button>
        )}
        <Button onClick={checkAgain}>{data || error ? t.checkAgain : t.check}</Button>
        {update && (
          <Button onClick={() => offerErrand({ program: { type: "update", harness: id }, name, command: update })}>
            {t.update}
          </Button>
        )}
      </div>
    </>
  );
}

function Proof({ harness: { proof, homepage } }: { harness: HarnessInfo }) {
  const t = useStrings(strings);
  const { unverifiedWhy } = useStrings(harnessStrings);
  if (!proof) return <p>{unverifiedWhy}</p>;
  return (
    <p>
      {"version" in proof ? t.proofs[proof.kind](proof.version) : t.proofs[proof.kind]}{" "}
      {homepage && (
        <ExternalLink href={homepage} className="text-link underline underline-offset-2">
          {t.homepage}
        </ExternalLink>
      )}
    </p>
  );
}

/** How it is started. */
function Starting({ harness: { id, name, path, verified } }: { harness: HarnessInfo }) {
  const t = useStrings(strings);
  const chosen = useSettings((settings) => settings.harness[id]);
  const saved = () => void examineAgain(id);
  const words = (key: "args" | "env", label: string, placeholder: string) => (
    <TextSetting
      wide
      label={label}
      value={joinCommandLine(chosen?.[key] ?? [])}
      placeholder={placeholder}
      save={(line) => saveSetting("harness", id, key, line === null ? null : splitCommandLine(line)).then(saved)}
    />
  );
  return (
    <>
      <Fact label={t.path}>
        {verified ? (
          <TextSetting
            wide
            label={t.pathOf(name)}
            value={chosen?.path ?? null}
            placeholder={path ?? t.findIt}
            save={(path) => saveSetting("harness", id, "path", path).then(saved)}
          />
        ) : (
          <code className="select-text text-small wrap-anywhere">{joinCommandLine(chosen?.command ?? [])}</code>
        )}
      </Fact>
      <Fact label={t.args} help={t.argsHelp}>
        {words("args", t.argsOf(name), "--flag value")}
      </Fact>
      <Fact label={t.env} help={t.envHelp}>
        {words("env", t.envOf(name), "NAME=value OTHER=value")}
      </Fact>
    </>
  );
}
