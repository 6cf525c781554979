import { QueryCache, QueryClient } from '@tanstack/react-query';
import { ApiError } from './api';

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    onError(error) {
      if (error instanceof ApiError && error.status === 401) refresh('session');
    },
  }),
  defaultOptions: {
    queries: { retry: false, staleTime: Number.POSITIVE_INFINITY, networkMode: 'always' },
    // Paused while offline, a write would be sent later, behind the operator's back.
    mutations: { retry: false, networkMode: 'always' },
  },
});

/** The time between two reads of a topic that keeps changing. Messages come from the watched server, and history from disk. */
const GAPS_MS: Record<string, number> = {
  messages: 500,
  history: 700,
  'job-chart': 3000,
  overview: 250,
  tasks: 250,
  candidates: 1000,
};
const USUAL_GAP_MS = 100;
const SHORTEST_GAP_MS = 25;
/** After a quiet spell, this many changes are read without waiting for the gap. */
const BURST = 4;

const wanted = new Set<string>();
const running = new Set<string>();
const freeAt = new Map<string, number>();

/** Reads a topic's queries again: one read at a time, and once more if it changed meanwhile. */
export function refresh(topic: string): void {
  wanted.add(topic);
  if (!running.has(topic)) void run(topic);
}

async function run(topic: string): Promise<void> {
  running.add(topic);
  const filter = { queryKey: [topic] };
  while (wanted.delete(topic)) {
    // A read that is already under way may have missed the change.
    if (queryClient.isFetching(filter)) wanted.add(topic);
    await queryClient.invalidateQueries(
      { ...filter, refetchType: document.hidden ? 'none' : 'active' },
      { cancelRefetch: false },
    );
    await rest(topic);
  }
  running.delete(topic);
}

function rest(topic: string): Promise<void> {
  const [now, gapMs] = [performance.now(), GAPS_MS[topic] ?? USUAL_GAP_MS];
  const next = Math.max(freeAt.get(topic) ?? Number.NEGATIVE_INFINITY, now - (BURST - 1) * gapMs) + gapMs;
  freeAt.set(topic, next);
  return new Promise((resolve) => setTimeout(resolve, Math.max(next - now, SHORTEST_GAP_MS)));
}
