import type { HarnessOptions } from "@/kernel";

/** Some harnesses list a model of this id, which is no model but their name for making no choice. */
const NO_CHOICE = "default";

/** The models to choose from, and what the harness uses when none is chosen. */
export function modelsOf(options: HarnessOptions | undefined) {
  const all = options?.models ?? [];
  const id = options?.default_model;
  const usual = all.find((model) => model.id === id);
  const defaultName = id === NO_CHOICE ? null : (usual?.name ?? id);
  return {
    models: all.filter((model) => model.id !== NO_CHOICE),
    defaultName,
    defaultDetail: defaultName ?? usual?.description,
  };
}
