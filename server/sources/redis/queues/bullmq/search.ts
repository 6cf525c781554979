import { type Bytes, bytesOf } from '@/server/bytes';
import type { MessageFilter } from '../../../queue-source';
import type { RedisNode } from '../../node';
import { itemsOf, type Reply } from '../../replies';
import { defineScript } from '../../script';
import { anchorOf, cursorAfter, type Stretch, scoreOf } from '../ranges';
import type { JobRef } from './jobs';
import { STATE_KEYS } from './keys';

const BYTES_PER_CALL = 1024 * 1024;

/** Defines `mayMatch(id)`, which is also true of a job too large to search in here. */
const MAY_MATCH = `
  local find, call, needles, prefix, budget = string.find, redis.pcall, input.needles, input.queue, ${BYTES_PER_CALL}
  local function mayMatch(id)
    local key = prefix .. id
    local size = call('HSTRLEN', key, 'data')
    if type(size) ~= 'number' then return false end
    if size > budget then return true end
    budget = budget - size
    local job = call('HMGET', key, 'data', 'name')
    local data, name = job[1] or '', job[2] or ''
    for index = 1, #needles do
      local needle = needles[index]
      if find(data, needle, 1, true) or find(id, needle, 1, true) or find(name, needle, 1, true) then return true end
    end
  end`;

const SIFT = defineScript(`${MAY_MATCH}
  local places = {}
  for place, id in ipairs(input.ids) do
    if mayMatch(id) then places[#places + 1] = place - 1 end
  end
  return places`);

/** Gives false if the anchor has moved, or if the very next job may match. */
const SKIP = defineScript(`${MAY_MATCH}
  local set, order = input.set, input.descending and 'ZREV' or 'Z'
  local score = call('ZSCORE', set, input.member)
  if type(score) ~= 'string' or tonumber(score) ~= input.score then return false end
  local rank = call(order .. 'RANK', set, input.member)
  if type(rank) ~= 'number' then return false end
  local passed, last = rank + 1, nil
  local ids = call(order .. 'RANGE', set, passed, passed + input.count - 1)
  for index = 1, #ids do
    if mayMatch(ids[index]) then break end
    passed, last = passed + 1, ids[index]
  end
  return last ~= nil and { passed, call('ZCARD', set), last, call('ZSCORE', set, last) }`);

/** Leaves out, without bringing their payloads over, the jobs that hold none of these texts. */
export async function siftJobs(node: RedisNode, queue: Bytes, refs: JobRef[], texts: string[]): Promise<JobRef[]> {
  if (!node.abilities.scripts) return refs;
  const input = { queue: `${queue}:`, needles: texts.map(bytesOf), ids: refs.map(({ id }) => id) };
  return itemsOf<number>(await node.read<Reply>(SIFT, input)).flatMap((place) => refs[place] ?? []);
}

/**
 * Moves a walk past the next jobs that hold none of these texts, without bringing even their ids over. Undefined where
 * it cannot, and the walk must take an ordinary step.
 */
export async function skipJobs(
  node: RedisNode,
  queue: Bytes,
  { state, dueFrom, dueTo, finishedBefore }: MessageFilter,
  { cursor, count, texts }: { cursor: string | undefined; count: number; texts: string[] },
): Promise<Omit<Stretch, 'entries'> | undefined> {
  const { suffix, type, newestFirst = false } = STATE_KEYS[state];
  const anchor = cursor && type === 'zset' && anchorOf(cursor);
  if (!anchor || !node.abilities.scripts || (dueFrom ?? dueTo ?? finishedBefore) !== undefined) return undefined;
  const input = {
    ...anchor,
    queue: `${queue}:`,
    set: `${queue}:${suffix}`,
    descending: newestFirst,
    count,
    needles: texts.map(bytesOf),
  };
  const skipped = await node.read<[number, number, Bytes, Bytes] | false>(SKIP, input);
  if (!skipped) return undefined;
  const [passed, total, member, score] = skipped;
  return { passed, total, nextCursor: passed < total ? cursorAfter(passed, { member, score: scoreOf(score) }) : null };
}
