export const clamp = (value: number, least: number, most: number) => Math.min(most, Math.max(least, value));

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
