import { Button } from "@/components/Button";
import { useHarness } from "@/features/harnesses/queries";
import { useStrings } from "@/i18n";
import type { Turn } from "@/kernel";
import { showHarness } from "./places";
import { strings } from "./strings";

interface OtherAccountsProps {
  /** The one that met a limit. */
  turn: Turn;
  disabled: boolean;
  onPick(account: string | null): void;
}

export function OtherAccounts({ turn, disabled, onPick }: OtherAccountsProps) {
  const t = useStrings(strings);
  const accounts = useHarness(turn.harness)?.accounts;
  if (!accounts) return null;
  const others = [...accounts.map(({ name }) => name), null].filter((name) => name !== turn.account);
  if (others.length === 0) return <Button onClick={() => showHarness(turn.harness)}>{t.addAnother}</Button>;
  return others.map((name) => (
    <Button key={name ?? ""} disabled={disabled} onClick={() => onPick(name)}>
      {name === null ? t.retryWithOwn : t.retryWith(name)}
    </Button>
  ));
}
