export const baseName = (path: string) => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** `path` as seen from `folder`, or unchanged when it lies outside. */
export function relativeTo(folder: string, path: string): string {
  const inside = path.startsWith(folder) && /[\\/]/.test(path.charAt(folder.length));
  return inside ? path.slice(folder.length + 1) : path;
}
