import { LRUCache } from 'lru-cache';
import type { Bytes } from '@/server/bytes';
import type { RedisNode } from '../../node';
import { type Command, itemsOf, numberOf, type Reply } from '../../replies';
import { defineScript } from '../../script';

/** How much of a payload or error a list shows. */
export const PREVIEW_BYTES = 2048;
/** Redis cannot send part of a field, so one larger than this is not read at all. */
export const MAX_FIELD_BYTES = 16 * 1024 * 1024;
/** Passing a value through Lua copies it twice, so only this much goes in one script. */
export const BYTES_PER_BATCH = 256 * 1024;
const LARGE_BYTES_PER_REQUEST = 32 * 1024 * 1024;

const previews = new LRUCache<string, Bytes>({ max: 500, ttl: 60_000 });

export interface SizedField {
  key: Bytes;
  field: string;
  size: number;
}

/** Reads hash fields of known size, cut to a length, without a call that holds the server up. */
export async function readFields(node: RedisNode, fields: readonly SizedField[], keep: number): Promise<Bytes[]> {
  const values: Bytes[] = fields.map(() => '');
  let batch: [number, Command][] = [];
  let batchBytes = 0;
  let largeBytes = 0;
  const flush = async (): Promise<void> => {
    const replies = await node.batch(batch.map(([, command]) => command));
    for (const [place, [index]] of batch.entries()) values[index] = cut(replies[place], keep);
    batch = [];
    batchBytes = 0;
  };

  for (const [index, { key, field, size }] of fields.entries()) {
    if (!size || size > MAX_FIELD_BYTES) continue;
    if (size <= BYTES_PER_BATCH) {
      if (batchBytes + size > BYTES_PER_BATCH) await flush();
      batch.push([index, ['HGET', key, field]]);
      batchBytes += size;
      continue;
    }
    const memo = keep === PREVIEW_BYTES ? JSON.stringify([node.label, node.client.options.db, key, field, size]) : '';
    let value = previews.get(memo);
    if (value === undefined && (keep === MAX_FIELD_BYTES || largeBytes < LARGE_BYTES_PER_REQUEST)) {
      largeBytes += size;
      // Copied, since a slice would keep the whole value in memory.
      value = structuredClone(cut(await node.call('HGET', key, field), keep));
      if (memo) previews.set(memo, value);
    }
    values[index] = value ?? '';
  }
  await flush();
  return values;
}

/** One text field of each hash, cut to a length. It is empty where it is larger than `largest`. */
export async function readField(
  node: RedisNode,
  keys: readonly Bytes[],
  field: string,
  keep: number,
  largest = MAX_FIELD_BYTES,
): Promise<Bytes[]> {
  const sizes = (await node.batch(keys.map((key) => ['HSTRLEN', key, field]))).map((size) => numberOf(size) ?? 0);
  const fields = sizes.map((size, index) => ({ key: keys[index] ?? '', field, size: size > largest ? 0 : size }));
  return readFields(node, fields, keep);
}

/** A hash's small fields, then its texts, each of which is null unless it was small enough to come along. */
type Sized = [sizes: number[], values: (Bytes | null)[]];

/** Gives false where a key needs plain commands: it is on another master, or is no hash. */
const READ_SIZED = defineScript(`
  local call, rows, budget, all = redis.pcall, {}, ${BYTES_PER_BATCH}, { unpack(input.small) }
  for _, field in ipairs(input.texts) do all[#all + 1] = field end
  for index, key in ipairs(input.keys) do
    local sizes, total = {}, 0
    for place, field in ipairs(input.texts) do
      sizes[place] = call('HSTRLEN', key, field)
      if type(sizes[place]) ~= 'number' then return false end
      total = total + sizes[place]
    end
    local fits = total <= budget
    if fits then budget = budget - total end
    local values = call('HMGET', key, unpack(fits and all or input.small))
    if values.err then return false end
    for place, value in ipairs(values) do values[place] = value or cjson.null end
    rows[index] = { sizes, values }
  end
  return rows`);

export interface HashFields {
  small: (Bytes | null)[];
  texts: Bytes[];
  /** Of the texts before they were cut. */
  sizes: number[];
}

/** Small fields, and texts of any size cut to a length. One round trip while the texts are small. */
export async function readHashes(
  node: RedisNode,
  keys: readonly Bytes[],
  fields: { small: string[]; texts: string[] },
  keep: number,
): Promise<HashFields[]> {
  const { small, texts } = fields;
  const rows =
    (node.abilities.scripts && (await node.read<Sized[] | false>(READ_SIZED, { keys, ...fields }))) ||
    (await readSizes(node, keys, fields));
  const left = keys.flatMap((key, index) => {
    const [sizes = [], values = []] = rows[index] ?? [];
    return values.length > small.length ? [] : texts.map((field, place) => ({ key, field, size: sizes[place] ?? 0 }));
  });
  const late = left.length ? await readFields(node, left, keep) : [];
  return keys.map((_key, index) => {
    const [sizes = [], values = []] = rows[index] ?? [];
    const own =
      values.length > small.length
        ? values.slice(small.length).map((text) => cut(text, keep))
        : late.splice(0, texts.length);
    return { small: values, texts: own, sizes };
  });
}

async function readSizes(
  node: RedisNode,
  keys: readonly Bytes[],
  { small, texts }: { small: string[]; texts: string[] },
): Promise<Sized[]> {
  const replies = await node.batch(
    keys.flatMap((key): Command[] => [
      ['HMGET', key, ...small],
      ...texts.map((field): Command => ['HSTRLEN', key, field]),
    ]),
  );
  return keys.map(() => {
    const [values, ...sizes] = replies.splice(0, 1 + texts.length);
    return [sizes.map((size) => numberOf(size) ?? 0), itemsOf<Bytes | null>(values)];
  });
}

/** Never ends in the middle of a UTF-8 character. */
export function cut(reply: Reply | undefined, length: number): Bytes {
  if (typeof reply !== 'string') return '';
  const cutsCharacter = /[\x80-\xbf]/.test(reply.charAt(length));
  return cutsCharacter ? reply.slice(0, length).replace(/[\xc0-\xff][\x80-\xbf]{0,2}$/, '') : reply.slice(0, length);
}
