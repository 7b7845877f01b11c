import type { WorkflowInfo } from "@/kernel";

/** The built-in files are in English. */
const CHINESE: Record<string, string> = {
  "Runs the tests. While they fail, a harness reads the failure and fixes the code, up to five times.":
    "运行测试。未通过时，由智能体阅读失败信息并修复代码，最多五次。",
  "The command that runs the tests, such as: npm test": "运行测试的命令，例如 npm test",
  "Who fixes them": "由谁修复",
  "One harness plans and another checks the plan. Then it is built, and must pass the project's gate and a review.":
    "一个智能体制定计划，另一个评审计划。随后开始实现，并须通过项目的门禁和评审。",
  "What should be built or changed": "要实现或修改什么",
  "Who plans and implements": "由谁计划和实现",
  "Who reviews. It must be another harness.": "由谁评审，必须是另一个智能体。",
  "Two harnesses review the same changes at once, and neither sees the other. It passes only if both agree.":
    "两个智能体同时评审同一份改动，互不可见。两者都同意才算通过。",
  "One reviewer": "一位评审者",
  "The other reviewer": "另一位评审者",
  "The branch or commit to compare with. HEAD reviews what is not committed yet.":
    "用于比较的分支或提交。HEAD 表示评审尚未提交的改动。",
  "What the changes are meant to do": "这些改动的目的",
};

export const translate = (description: string) => CHINESE[description] ?? description;

const described = <T extends { description: string }>(part: T): T => ({
  ...part,
  description: translate(part.description),
});

export const inChinese = (workflows: WorkflowInfo[]) =>
  workflows.map((workflow) =>
    workflow.source === "shipped" ? { ...described(workflow), inputs: workflow.inputs.map(described) } : workflow,
  );
