import { Button } from "@/components/Button";
import { toastError } from "@/components/Toasts";
import { terminals } from "@/features/panel/actions";
import { useStrings } from "@/i18n";
import type { HarnessId } from "@/kernel";
import { strings } from "./strings";

/** Runs a harness's login command in a terminal. */
export function SignIn({ harness, account }: { harness: HarnessId; account: string | null }) {
  const t = useStrings(strings);
  return (
    <Button variant="primary" onClick={() => terminals().then(({ signIn }) => signIn(harness, account), toastError)}>
      {t.signIn}
    </Button>
  );
}
