import type { z } from 'zod';
import type { List, ListQuery } from '@/lib/schemas/common';
import { Refusal } from './refusal';

export function encodeCursor(position: unknown): string {
  return Buffer.from(JSON.stringify(position)).toString('base64url');
}

export function decodeCursor<Position>(cursor: string, shape: z.ZodType<Position>): Position {
  try {
    return shape.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    throw badCursor();
  }
}

function badCursor(): Refusal {
  return new Refusal(400, 'invalid-input', 'cursor: must be the nextCursor of an earlier page of this list');
}

/** For lists whose cursor is a plain position. */
export function pageStart({ cursor, offset }: ListQuery): number {
  if (cursor && !/^\d{1,9}$/.test(cursor)) throw badCursor();
  return Number(cursor || 0) + offset;
}

/** One page of a list that is held in memory. */
export function pageOf<Item>(all: readonly Item[], query: ListQuery): List<Item> {
  const start = pageStart(query);
  const end = start + query.limit;
  return { items: all.slice(start, end), total: all.length, nextCursor: end < all.length ? String(end) : null };
}

export function searchedPageOf<Item>(
  all: readonly Item[],
  query: ListQuery,
  textOf: (item: Item) => string,
): List<Item> {
  return pageOf(searched(all, query.q, textOf), query);
}

/** The items whose text holds this one, in any letter case. */
export function searched<Item>(all: readonly Item[], q: string, textOf: (item: Item) => string): readonly Item[] {
  const needle = q.toLowerCase();
  return needle ? all.filter((item) => textOf(item).toLowerCase().includes(needle)) : all;
}
