// Nothing of a gate is loaded for a session that has none.

import { lazy, Suspense } from "react";
import type { GateRun, Session } from "@/kernel";

const Badge = lazy(() => import("./GateBadge"));
const Row = lazy(() => import("./GateRow"));
const Plan = lazy(() => import("./PlanGate"));

export const GateBadge = ({ session }: { session: Session }) =>
  session.gate && (
    <Suspense>
      <Badge session={session} />
    </Suspense>
  );

/** For the card of a plan that waits for approval. */
export const PlanGateNote = ({ session }: { session: Session }) =>
  session.gate && (
    <Suspense>
      <Plan session={session} className="px-3.5" />
    </Suspense>
  );

export const GateRow = ({ run }: { run: GateRun }) => (
  <Suspense fallback={<div className="h-7" />}>
    <Row run={run} />
  </Suspense>
);
