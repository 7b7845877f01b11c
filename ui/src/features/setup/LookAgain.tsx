import { RefreshCw } from "lucide-react";
import { Button } from "@/components/Button";
import { Spinner } from "@/components/Status";
import { useHarnesses } from "@/features/harnesses/queries";
import { useStrings } from "@/i18n";
import { strings } from "./strings";

export function LookAgain() {
  const t = useStrings(strings);
  const { isFetching, refetch } = useHarnesses();
  return (
    <Button variant="ghost" className="shrink-0" onClick={() => refetch()}>
      {isFetching ? <Spinner /> : <RefreshCw className="size-3.5" />}
      {t.lookAgain}
    </Button>
  );
}
