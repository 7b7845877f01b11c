import { UserRound, UsersRound } from "lucide-react";
import { Menu, MenuChoices, MenuItem, MenuSeparator } from "@/components/Menu";
import { PickerButton } from "@/features/composer/PickerButton";
import { useStrings } from "@/i18n";
import type { Account, SessionConfig } from "@/kernel";
import { showHarness } from "./places";
import { strings } from "./strings";

interface AccountPickerProps {
  config: SessionConfig;
  accounts: Account[];
  onChange(config: SessionConfig): void;
}

export function AccountPicker({ config, accounts, onChange }: AccountPickerProps) {
  const t = useStrings(strings);
  const choices = [null, ...accounts.map(({ name }) => name)].map((value) => ({ value, label: value ?? t.ownAccount }));
  return (
    <Menu
      side="top"
      align="end"
      trigger={
        <PickerButton
          label={t.account}
          value={config.account ?? t.ownAccount}
          icon={<UserRound />}
          // The usual case takes no room from the model's name.
          className={config.account ? "max-w-36" : "[&>span]:hidden"}
        />
      }
    >
      <MenuChoices
        label={t.account}
        value={config.account}
        choices={choices}
        onChange={(account) => onChange({ ...config, account })}
      />
      <MenuSeparator />
      <MenuItem icon={UsersRound} onClick={() => showHarness(config.harness)}>
        {t.manageAccounts}
      </MenuItem>
    </Menu>
  );
}
