// What a benchmark finds, and how it is shown.

export interface Figure {
  name: string;
  value: number;
  unit: string;
  target: ["≤" | "<", number];
  /** The measurements that the value comes from. */
  basis: string;
}

export type Benchmark = () => AsyncIterable<Figure>;

export const isMet = ({ value, target: [relation, limit] }: Figure) =>
  relation === "<" ? value < limit : value <= limit;

/** The value below which this share of the values lie. It is NaN for none, which meets no target. */
export const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.round((values.length - 1) * share)] ?? Number.NaN;

export const median = (values: number[]) => quantile(values, 0.5);

export const milliseconds = (value: number) => `${Math.round(value)} ms`;

export const withQuartiles = (times: number[]) =>
  `${milliseconds(median(times))} (${Math.round(quantile(times, 0.25))} to ${Math.round(quantile(times, 0.75))})`;

export const MEGABYTE = 1e6;

export const megabytes = (bytes: number) => `${(bytes / MEGABYTE).toFixed(2)} MB`;

export function table(figures: Figure[]): string {
  const head = ["benchmark", "measured", "target", "result", "from"];
  const rows = figures.map((figure) => [
    figure.name,
    `${figure.value.toFixed(figure.unit === "×" ? 2 : 1)} ${figure.unit}`,
    `${figure.target.join(" ")} ${figure.unit}`,
    isMet(figure) ? "met" : "MISSED",
    figure.basis,
  ]);
  const width = (column: number) => Math.max(...[head, ...rows].map((row) => row[column]?.length ?? 0));
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(width(column))).join("   ");
  return [head, ...rows].map((row) => line(row).trimEnd()).join("\n");
}
