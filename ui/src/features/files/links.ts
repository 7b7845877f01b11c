/** Where a link in the file `from` leads. As on a forge, a leading slash stands for the project. */
export function linkedFrom(from: string, target: string): string {
  const parts = target.startsWith("/") ? [] : from.split(/[\\/]/).slice(0, -1);
  for (const part of target.split("/")) {
    if (part === ".." && parts.at(-1) && parts.at(-1) !== "..") parts.pop();
    else if (part !== "." && part !== "") parts.push(part);
  }
  return parts.join("/");
}
