import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { commands } from "@/kernel";

const FIRST = 30;
/** The kernel gives no more. */
const MOST = 1000;

/** The hits for a query as it is typed. One search runs at a time, and the next takes the latest words. */
export function useHits(query: string) {
  const [asked, setAsked] = useState({ query, limit: FIRST });
  const { data, error, isFetching, isPlaceholderData, refetch } = useQuery({
    queryKey: ["search", asked],
    queryFn: async () => ({
      ...asked,
      hits: asked.query ? await commands.sessionSearch(asked.query, asked.limit) : [],
    }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (asked.query !== query && !isFetching) setAsked({ query, limit: FIRST });

  const full = data !== undefined && data.hits.length >= data.limit;
  return {
    hits: (query && data?.hits) || [],
    error,
    refetch,
    /** The hits are those of earlier words. */
    behind: data?.query !== query && !error,
    more: full && data.limit < MOST,
    cut: full && data.limit === MOST,
    showMore: () => isPlaceholderData || setAsked({ query, limit: Math.min(MOST, asked.limit * 3) }),
  };
}
