// A server's variables or headers, between the settings' form and the dialog's.

export interface Pair {
  key: number;
  name: string;
  value: string;
  secret: boolean;
  /** The value in the settings, if it names a secret in the keyring. It stays unless another is typed. */
  stored?: string;
}

export type Separator = "=" | ": ";

const REFERENCE = /\$\{keyring:[0-9a-f]+\}/g;

let made = 0;

export const newPair = (): Pair => ({ key: made++, name: "", value: "", secret: false });

export const hideSecrets = (text: string) => text.replace(REFERENCE, "••••");

export const hasSecret = (text: string) => hideSecrets(text) !== text;

export function toPairs(entries: string[], separator: Separator): Pair[] {
  return entries.map((entry) => {
    const [name = "", ...rest] = entry.split(separator.trim());
    const joined = rest.join(separator.trim());
    const value = separator === "=" ? joined : joined.trim();
    return { ...newPair(), name, ...(hasSecret(value) ? { secret: true, stored: value } : { value }) };
  });
}

export function fromPairs(pairs: Pair[], separator: Separator) {
  const filled = pairs.filter(({ name, value }) => name.trim() !== "" || value !== "");
  const written = ({ value, secret, stored }: Pair) => {
    if (value === "") return stored ?? "";
    // A new token keeps the `Bearer ` of the old one.
    const scheme = value.trim().includes(" ") ? "" : (stored?.match(/^\w+ /)?.[0] ?? "");
    return secret ? scheme + value.trim() : value;
  };
  return {
    entries: filled.map((pair) => pair.name.trim() + separator + written(pair)),
    secrets: filled.filter(({ secret }) => secret).map(({ name }) => name.trim()),
  };
}
