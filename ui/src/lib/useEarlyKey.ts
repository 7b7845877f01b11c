import { useEffect, useRef } from "react";

/**
 * For a key that picks from a list which is still `behind` what was typed. Gives a function that notes the key. Once
 * the list has caught up, `pick` gets it, unless the query has changed.
 */
export function useEarlyKey(query: string, behind: boolean, pick: (key: string) => void) {
  const early = useRef<{ query: string; key: string } | null>(null);
  useEffect(() => {
    const noted = early.current;
    if (noted?.query === query && behind) return;
    early.current = null;
    if (noted?.query === query) pick(noted.key);
  });
  return (key = "Enter") => {
    early.current = { query, key };
  };
}
