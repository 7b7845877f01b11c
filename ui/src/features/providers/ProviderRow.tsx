import clsx from "clsx";
import { ChevronRight, CircleAlert, CircleCheck, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { ConfirmRemoval } from "@/components/confirm";
import { Badge, ErrorNote, Spinner } from "@/components/Status";
import { toast } from "@/components/Toasts";
import { useLocale, useStrings } from "@/i18n";
import { KernelText, useKernelWords } from "@/i18n/kernel";
import { commands, type ProviderInfo } from "@/kernel";
import { forgetTest, startTest, useTest } from "./queries";
import { PROTOCOLS, strings } from "./strings";

interface ProviderRowProps {
  provider: ProviderInfo;
  isMain: boolean;
  onEdit(): void;
}

export function ProviderRow({ provider, isMain, onEdit }: ProviderRowProps) {
  const t = useStrings(strings);
  const kernelWords = useKernelWords();
  const [removing, setRemoving] = useState(false);
  const { name, protocol, base_url, key, models } = provider;
  const keyText =
    key.source === "environment" ? t.fromVariable(key.variable) : { keyring: t.inKeyring, none: t.noKey }[key.source];

  async function remove() {
    const problem = await commands.providerRemove(name);
    if (problem) toast({ text: t.keyStays(kernelWords(problem)) });
    forgetTest(name);
  }

  return (
    <li aria-label={name} className="flex flex-col gap-2 px-4 py-3">
      <div className="flex items-center gap-1">
        <div className="mr-3 min-w-0 flex-1">
          <p className="flex items-center gap-2">
            <span className="truncate font-medium">{name}</span>
            {isMain && <Badge>{t.main}</Badge>}
          </p>
          <p className="text-caption text-soft wrap-anywhere">
            <span className="select-text">{base_url}</span> · {PROTOCOLS[protocol]} · {keyText}{" "}
            {key.source === "environment" && !key.set && <Badge tone="warning">{t.notSet}</Badge>}
          </p>
        </div>
        <Button aria-label={t.testNamed(name)} className="mr-1" onClick={() => startTest(name)}>
          {t.test}
        </Button>
        <IconButton icon={Pencil} label={t.edit(name)} onClick={onEdit} />
        <IconButton icon={Trash2} label={t.remove(name)} onClick={() => setRemoving(true)} />
      </div>
      <TestResult name={name} />
      {models.length > 0 && <Models provider={provider} />}
      {removing && (
        <ConfirmRemoval name={name} action={remove} onClose={() => setRemoving(false)}>
          {t.removeText} {key.source === "keyring" && t.removeKeyText}
        </ConfirmRemoval>
      )}
    </li>
  );
}

function TestResult({ name }: { name: string }) {
  const t = useStrings(strings);
  const { data, error, isFetching } = useTest(name);
  if (error) return <ErrorNote error={error} />;
  if (data?.failure) {
    return (
      <div role="alert" className="flex gap-2 text-caption">
        <CircleAlert className="h-lh text-danger" />
        <div className="min-w-0">
          <p>{t.failures[data.failure.class]}</p>
          <KernelText
            as="p"
            text={data.failure.message}
            className="line-clamp-6 select-text text-small text-soft wrap-anywhere"
          />
        </div>
      </div>
    );
  }
  const listing = data?.models ? t.listsOnly : t.listsNothing;
  return (
    // It is there before its words, so that a screen reader says them.
    <p role="status" className="flex items-center gap-2 text-caption wrap-anywhere empty:absolute">
      {isFetching ? <Spinner /> : data && <CircleCheck className={data.model ? "text-success" : "text-soft"} />}
      {isFetching ? t.testing : data && (data.model ? t.works(data.model, data.milliseconds) : listing)}
    </p>
  );
}

function Models({ provider: { name, models } }: { provider: ProviderInfo }) {
  const t = useStrings(strings);
  const compact = new Intl.NumberFormat(useLocale(), { notation: "compact" });
  const [open, setOpen] = useState(false);
  return (
    <div className="text-caption">
      <button
        type="button"
        aria-expanded={open}
        className="flex items-center gap-2 rounded-md text-soft hover:text-ink"
        onClick={() => setOpen(!open)}
      >
        <ChevronRight className={clsx("p-px transition-transform", open && "rotate-90")} />
        {t.modelCount(models.length)}
      </button>
      {open && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <ul tabIndex={0} aria-label={t.modelsOf(name)} className="mt-2 ml-6 max-h-56 overflow-y-auto rounded-md">
          {models.map(({ id, context_window }) => (
            <li key={id} className="flex justify-between gap-4 py-0.5 pr-2 text-small">
              <span className="select-text truncate font-mono">{id}</span>
              {context_window && <span className="shrink-0 text-soft">{t.tokens(compact.format(context_window))}</span>}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
