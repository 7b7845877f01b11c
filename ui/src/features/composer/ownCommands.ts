import { toastError } from "@/components/Toasts";
import { ask, askLabel } from "@/features/ask/actions";
import { exportSession } from "@/features/export/actions";
import { forkCommands } from "@/features/fork/actions";
import { gateCommands } from "@/features/gates/actions";
import { canHandOff, switchCommand } from "@/features/handoff/actions";
import { openTrajectory } from "@/features/panel/store";
import { startNewSession } from "@/features/panes/store";
import { undoCommands } from "@/features/undo/slashCommands";
import type { Locale } from "@/i18n";
import { type Capabilities, commands, type HarnessOptions, type Session, type SessionConfig } from "@/kernel";
import { modelsOf } from "./models";
import type { strings } from "./strings";

export interface CommandChoice {
  name: string;
  detail?: string | null;
  current?: boolean;
  run(): void;
}

/** A slash command that Reins carries out itself: at once, or with a choice made from the words after it. */
export type OwnCommand = { name: string; description: string } & (
  | { run(): void }
  /** It stays in the draft as a chip, and is carried out in place of sending that. */
  | { argument_hint: string }
  | {
      /** Its arguments, shown beside its name. */
      usage?: string;
      /** It needs no arguments, so Enter on its name makes the first choice. */
      bare?: boolean;
      /** Shown when the words offer no choice. */
      hint: string;
      choices(typed: string): CommandChoice[];
    }
);

interface Context {
  t: typeof strings.en;
  locale: Locale;
  config: SessionConfig;
  cwd: string | null;
  session: Session | undefined;
  capabilities: Capabilities | undefined;
  options: HarnessOptions | undefined;
  configure(config: SessionConfig): void;
  collaboration: (OwnCommand | false)[];
}

const holding = (typed: string, ...words: string[]) => words.join(" ").toLowerCase().includes(typed.toLowerCase());

/** Those that apply just now. */
export function ownCommands(context: Context): OwnCommand[] {
  const { t, locale, config, cwd, session, capabilities, options, configure } = context;
  const { models, defaultDetail } = modelsOf(options);
  const effortsOf = (model: string | null) =>
    options?.models.find(({ id }) => id === (model ?? options?.default_model))?.efforts ?? [];

  function modelChoice(model: string | null, name: string, detail?: string | null): CommandChoice {
    const effort = config.effort !== null && effortsOf(model).includes(config.effort) ? config.effort : null;
    return { name, detail, current: model === config.model, run: () => configure({ ...config, model, effort }) };
  }

  const all: (OwnCommand | false | undefined)[] = [
    session && { name: "new", description: t.own.new, run: () => startNewSession({ cwd, config }) },
    canHandOff(session) && switchCommand(session, locale),
    {
      name: "model",
      description: t.own.model,
      hint: t.findModel,
      choices: (typed) => [
        ...(holding(typed, "default", t.defaultModel) ? [modelChoice(null, t.defaultModel, defaultDetail)] : []),
        ...models
          .filter(({ id, name }) => holding(typed, id, name))
          .map(({ id, name, description }) => modelChoice(id, name, description)),
        ...(/^\S+$/.test(typed) && !options?.models.some(({ id }) => id === typed)
          ? [modelChoice(typed, typed, t.useModel)]
          : []),
      ],
    },
    effortsOf(config.model).length > 0 && {
      name: "effort",
      description: t.own.effort,
      hint: t.noChoices,
      choices: (typed) =>
        [null, ...effortsOf(config.model)]
          .map((effort) => ({ effort, name: effort === null ? t.defaultEffort : t.effortName(effort) }))
          .filter(({ effort, name }) => holding(typed, effort ?? "default", name))
          .map(({ effort, name }) => ({
            name,
            current: effort === config.effort,
            run: () => configure({ ...config, effort }),
          })),
    },
    {
      name: "access",
      description: t.own.access,
      hint: t.noChoices,
      choices: (typed) =>
        (capabilities?.access ?? [])
          .filter((access) => holding(typed, access, t.levels[access].name))
          .map((access) => ({
            name: t.levels[access].name,
            detail: t.levels[access].help,
            current: access === config.access,
            run: () => configure({ ...config, access }),
          })),
    },
    (capabilities?.plan_mode || config.plan) && {
      name: "plan",
      description: config.plan ? t.own.planOff : t.own.planOn,
      run: () => configure({ ...config, plan: !config.plan }),
    },
    ...(session ? undoCommands(session, locale) : []),
    ...(session ? gateCommands(session, locale) : []),
    ...context.collaboration,
    ...forkCommands(session, cwd, locale),
    session && {
      name: "rename",
      description: t.own.rename,
      hint: t.typeTitle,
      choices: (title) =>
        title
          ? [{ name: t.renameTo(title), run: () => commands.sessionRename(session.id, title).catch(toastError) }]
          : [],
    },
    session && { name: "trajectory", description: t.own.trajectory, run: () => openTrajectory(session.id) },
    session && { name: "ask", description: askLabel(locale), run: () => ask(session).catch(toastError) },
    session && { name: "export", description: t.own.export, run: () => exportSession(session).catch(toastError) },
  ];
  return all.filter((command) => !!command);
}
