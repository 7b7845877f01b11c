import { Button } from "@/components/Button";
import { toastError } from "@/components/Toasts";
import { terminals } from "@/features/panel/actions";
import { useStrings } from "@/i18n";
import type { HarnessId } from "@/kernel";
import { strings } from "./strings";

/** Runs a harness's login command in a terminal. */
export function SignIn({ harness }: { harness: HarnessId }) {
  const t = useStrings(strings);
  return (
    <Button variant="primary" onClick={() => terminals().then(({ signIn }) => signIn(harness), toastError)}>
      {t.signIn}
    </Button>
  );
}
