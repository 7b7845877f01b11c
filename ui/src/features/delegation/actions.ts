import { Forward, Users } from "lucide-react";
import { toastError } from "@/components/Toasts";
import type { OwnCommand } from "@/features/composer/ownCommands";
import { focusedSession } from "@/features/panes/shown";
import { getSettings } from "@/features/settings/settings";
import { defineStrings, type Locale } from "@/i18n";
import type { Prompt, Session } from "@/kernel";
import type { Action } from "@/lib/actions";
import { type Lead, leadOf } from "./lead";

/** Apart from the other words, which are not needed at the start. */
export const labels = defineStrings({
  en: { delegate: "Delegate a task to another harness", team: "Build a team, or add a member", usage: "#harness task" },
  zh: { delegate: "把任务委派给另一个智能体", team: "组建团队或添加成员", usage: "#智能体 任务" },
});

/** A child can neither delegate nor lead. With no session, it is one that is still to be made. */
export const mayDelegate = (session: Session | undefined, { enabled } = getSettings().collaboration) =>
  enabled && !session?.parent;

const mayLead = (session: Session | undefined) => mayDelegate(session) && getSettings().collaboration.teams;

export const isDelegation = ({ text }: Prompt) => /^\s*\/delegate(\s|$)/i.test(text);

/** False means that the user called it off. */
export const delegate = async (lead: Lead, prompt?: Prompt) =>
  (await import("./DelegateDialog")).delegate(lead, prompt);

const buildTeam = async (lead: Lead) => (await import("@/features/roles/TeamDialog")).buildTeam(lead);

export const delegationCommands = (lead: Lead, locale: Locale, onDone?: () => void): (OwnCommand | false)[] => [
  mayDelegate(lead.session) && {
    name: "delegate",
    description: labels[locale].delegate,
    argument_hint: labels[locale].usage,
  },
  mayLead(lead.session) &&
    lead.cwd !== null && {
      name: "team",
      description: labels[locale].team,
      run: () => buildTeam(lead).then((built) => built && onDone?.(), toastError),
    },
];

const onFocused = (allowed: (session: Session) => boolean, run: (lead: Lead) => unknown) => ({
  enabled() {
    const session = focusedSession();
    return session !== undefined && allowed(session);
  },
  run() {
    const session = focusedSession();
    return session && run(leadOf(session));
  },
});

export const actions: Action[] = [
  {
    id: "delegation.start",
    label: (locale) => labels[locale].delegate,
    icon: Forward,
    ...onFocused(mayDelegate, delegate),
  },
  { id: "team.build", label: (locale) => labels[locale].team, icon: Users, ...onFocused(mayLead, buildTeam) },
];
