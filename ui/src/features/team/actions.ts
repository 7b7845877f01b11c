import { CornerLeftUp, FileDiff, Gauge, ListPlus, Pause, Play, SquareArrowOutUpRight, Users } from "lucide-react";
import { focusedSession } from "@/features/panes/shown";
import { defineStrings, type Locale } from "@/i18n";
import { commands, type Session } from "@/kernel";
import type { Action } from "@/lib/actions";

/** Apart from the other words, which are not needed at the start. */
export const labels = defineStrings({
  en: {
    toggle: "Show or hide the team workbench",
    pane: "Open the team workbench in a pane",
    pause: "Pause the team",
    resume: "Resume the team",
    task: "Add a task for the team…",
    budget: "Change the team’s budget…",
    review: "Review the team’s branch",
    lead: "Go to this session’s lead",
  },
  zh: {
    toggle: "显示或隐藏团队工作台",
    pane: "在窗格中打开团队工作台",
    pause: "暂停团队",
    resume: "继续团队工作",
    task: "为团队添加任务…",
    budget: "修改团队预算…",
    review: "审阅团队分支",
    lead: "转到此会话的负责人",
  },
});

export const hasTeam = (session: Session | undefined) => Boolean(session?.team?.members);

const says = (key: keyof typeof labels.en) => (locale: Locale) => labels[locale][key];

const withLead = (run: (lead: Session) => unknown) => ({
  enabled: () => hasTeam(focusedSession()),
  run() {
    const lead = focusedSession();
    return lead && run(lead);
  },
});

const places = () => import("./open");
const dialogs = () => import("./dialogs");

export const actions: Action[] = [
  {
    id: "team.workbench",
    label: says("toggle"),
    icon: Users,
    ...withLead(async ({ id }) => (await places()).toggleWorkbench(id)),
  },
  {
    id: "team.pane",
    label: says("pane"),
    icon: SquareArrowOutUpRight,
    ...withLead(async (lead) => (await places()).openWorkbenchPane(lead)),
  },
  {
    id: "team.pause",
    label: says("pause"),
    icon: Pause,
    ...withLead(({ id }) => commands.teamAct(id, { type: "pause" })),
  },
  {
    id: "team.resume",
    label: says("resume"),
    icon: Play,
    ...withLead(({ id }) => commands.teamAct(id, { type: "resume" })),
  },
  {
    id: "team.add_task",
    label: says("task"),
    icon: ListPlus,
    ...withLead(async ({ id }) => (await dialogs()).askForTask(id)),
  },
  {
    id: "team.budget",
    label: says("budget"),
    icon: Gauge,
    ...withLead(async ({ id }) => (await dialogs()).askForBudget(id, await commands.teamGet(id, null))),
  },
  {
    id: "team.review",
    label: says("review"),
    icon: FileDiff,
    ...withLead(async ({ id }) => (await places()).reviewBranchOf(id)),
  },
  {
    id: "team.lead",
    label: says("lead"),
    icon: CornerLeftUp,
    ...withLead(async ({ parent }) => parent && (await places()).backToLead(parent)),
    enabled: () => Boolean(focusedSession()?.parent),
  },
];
