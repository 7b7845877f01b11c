import { ShieldCheck, ShieldEllipsis } from "lucide-react";
import { toastError } from "@/components/Toasts";
import type { OwnCommand } from "@/features/composer/ownCommands";
import { focusedSession } from "@/features/panes/shown";
import { defineStrings, type Locale } from "@/i18n";
import type { GateMode, Session } from "@/kernel";
import type { Action } from "@/lib/actions";

/** Apart from the other words, which are not needed at the start. */
export const labels = defineStrings({
  en: {
    gate: "Choose the checks that this session must pass",
    verify: "Run the gate’s checks",
    edit: "Edit the gate…",
    overridePlan: "Override the plan gate",
    usage: "Type off, advisory or required. A command may follow, and is added as a check.",
    withCheck: (command: string) => `and check with ${command}`,
    modes: { off: "Off", advisory: "Advisory", required: "Required" },
    help: {
      off: "Checks run only when you ask",
      advisory: "Results are shown, and block nothing",
      required: "Merging and pushing wait for a pass",
    },
  },
  zh: {
    gate: "选择此会话必须通过的检查",
    verify: "运行门禁的检查",
    edit: "编辑门禁…",
    overridePlan: "强制放行计划门禁",
    usage: "输入 off、advisory 或 required，其后可跟一条命令，作为检查加入。",
    withCheck: (command) => `并加入检查 ${command}`,
    modes: { off: "关闭", advisory: "仅提示", required: "必须通过" },
    help: { off: "仅在你要求时运行检查", advisory: "显示结果，但不阻止任何操作", required: "通过后才能合并或推送" },
  },
});

export const MODES: GateMode[] = ["off", "advisory", "required"];

const gating = () => import("./gating");
const verify = async (session: Session) => (await gating()).verifyInView(session);
const edit = async (session: Session) => (await gating()).editGate(session);
const overridePlan = async (session: Session) => (await gating()).overridePlan(session);

export function gateCommands(session: Session, locale: Locale): OwnCommand[] {
  const t = labels[locale];
  return [
    {
      name: "gate",
      description: t.gate,
      usage: "[off|advisory|required] [command]",
      hint: t.usage,
      choices(typed) {
        const [, word = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(typed.trim()) ?? [];
        const command = rest.replace(/^--check[\s=]+(["']?)(.*)\1$/s, "$2");
        if (/(^|\s)--check\b/.test(command) || command.startsWith("-")) return [];
        const modes = MODES.filter((mode) => mode.startsWith(word.toLowerCase()) || t.modes[mode].startsWith(word));
        return [
          ...(word ? [] : [{ name: t.edit, run: () => edit(session).catch(toastError) }]),
          ...modes.map((mode) => ({
            name: t.modes[mode],
            detail: command ? t.withCheck(command) : t.help[mode],
            run: () =>
              gating()
                .then(({ setMode }) => setMode(session, mode, command))
                .catch(toastError),
          })),
        ];
      },
    },
    { name: "verify", description: t.verify, run: () => verify(session).catch(toastError) },
  ];
}

const withSession = (run: (session: Session) => unknown) => ({
  enabled: () => focusedSession() !== undefined,
  run() {
    const session = focusedSession();
    return session && run(session);
  },
});

export const actions: Action[] = [
  { id: "gate.verify", label: (locale) => labels[locale].verify, icon: ShieldCheck, ...withSession(verify) },
  { id: "gate.edit", label: (locale) => labels[locale].edit, icon: ShieldEllipsis, ...withSession(edit) },
  {
    id: "gate.overridePlan",
    label: (locale) => labels[locale].overridePlan,
    icon: ShieldEllipsis,
    ...withSession(overridePlan),
  },
];
