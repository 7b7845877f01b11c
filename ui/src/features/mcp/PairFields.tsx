import { Lock, LockOpen, Plus, X } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { Field } from "@/components/Field";
import { useStrings } from "@/i18n";
import { newPair, type Pair } from "./pairs";
import { strings } from "./strings";

interface PairFieldsProps {
  kind: "env" | "headers";
  pairs: Pair[];
  hasKeyring: boolean;
  onChange(pairs: Pair[]): void;
  onEnter(): void;
}

export function PairFields({ kind, pairs, hasKeyring, onChange, onEnter }: PairFieldsProps) {
  const t = useStrings(strings);
  const words = t.pairs[kind];
  const [added, setAdded] = useState<number>();
  const change = (key: number, part: Partial<Pair>) =>
    onChange(pairs.map((pair) => (pair.key === key ? { ...pair, ...part } : pair)));
  function add() {
    const pair = newPair();
    setAdded(pair.key);
    onChange([...pairs, pair]);
  }

  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 text-caption">{words.label}</legend>
      {pairs.map(({ key, name, value, secret, stored }, index) => (
        <div key={key} className="flex items-center gap-1.5">
          <Field
            aria-label={words.name(index + 1)}
            autoFocus={key === added}
            className="w-2/5 font-mono text-caption"
            placeholder={kind === "env" ? "API_KEY" : "Authorization"}
            value={name}
            onChange={(name) => change(key, { name })}
            onEnter={onEnter}
          />
          <Field
            aria-label={words.value(index + 1)}
            type={secret ? "password" : "text"}
            className="flex-1 font-mono text-caption placeholder:font-sans"
            placeholder={stored && t.secretKept}
            value={value}
            onChange={(value) => change(key, { value })}
            onEnter={onEnter}
          />
          {hasKeyring && (
            <IconButton
              icon={secret ? Lock : LockOpen}
              label={t.keepSecret(index + 1)}
              aria-pressed={secret}
              className="aria-pressed:bg-selected aria-pressed:text-ink"
              onClick={() => change(key, { secret: !secret })}
            />
          )}
          <IconButton
            icon={X}
            label={words.remove(index + 1)}
            onClick={() => onChange(pairs.filter((pair) => pair.key !== key))}
          />
        </div>
      ))}
      <Button className="self-start" onClick={add}>
        <Plus className="size-3.5" />
        {words.add}
      </Button>
      <p className="text-small text-soft">{hasKeyring ? t.keyringHelp : t.noKeyringHelp}</p>
    </fieldset>
  );
}
