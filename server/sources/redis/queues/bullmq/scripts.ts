import { addDelayedJob } from 'bullmq/dist/cjs/scripts/addDelayedJob-6.js';
import { changeDelay } from 'bullmq/dist/cjs/scripts/changeDelay-4.js';
import { changePriority } from 'bullmq/dist/cjs/scripts/changePriority-7.js';
import { promote } from 'bullmq/dist/cjs/scripts/promote-9.js';
import { removeJob } from 'bullmq/dist/cjs/scripts/removeJob-2.js';
import { reprocessJob } from 'bullmq/dist/cjs/scripts/reprocessJob-9.js';
import type { MessageChange } from '../../../queue-source';
import type { Script } from '../../script';
import { defineWrite } from '../../timely-write';
import { SCORE_STEP } from './keys';
import { WRITABLE_MAJORS } from './version';

const NEAR = 250;
const LONG_SEARCHES_PER_CALL = 5;

/**
 * Runs one of BullMQ's own scripts, as the function `library`, for each item of a batch. Its client classes cannot do
 * what is needed here: check a job's state in the same atomic step, and take a payload without parsing it.
 */
export function forEachJob(library: { content: string } | null, perItem: string): Script {
  return defineWrite(`
    local function library(KEYS, ARGV)\n${library?.content ?? ''}\nend
    local prefix = input.queue .. ':'
    local function keys(...)
      local names = { ... }
      for index, name in ipairs(names) do names[index] = prefix .. name end
      return names
    end
    -- Adding to a queue that was just removed would create it again.
    if redis.call('EXISTS', prefix .. 'meta') == 0 then return 'no-queue' end

    -- Version 5 resumes by renaming 'paused' over 'wait', which would lose a job put in 'wait' meanwhile.
    local function waitingListOf(prefix)
      local meta = redis.call('HMGET', prefix .. 'meta', 'paused', 'version')
      local major = tonumber(string.match(meta[2] or '', ':(%d+)') or 0)
      local pausedInPlace = redis.call('EXISTS', prefix .. 'paused') == 0
        and (major >= 6 or redis.call('EXISTS', prefix .. 'wait') == 1)
      return meta[1] and not pausedInPlace and 'paused' or 'wait', meta, major
    end
    local wait, meta, major = waitingListOf(prefix)

    local function misplaced(job)
      if job.set and redis.call('ZSCORE', prefix .. job.set, job.id) then return nil end
      if redis.call('EXISTS', prefix .. job.id) == 0 then return 'gone' end
      if job.set then return 'changed' end
      -- Looking for an id in a list takes as long as the list is, so a job is waiting if it is nowhere else.
      if redis.call('EXISTS', prefix .. job.id .. ':lock') == 1 then return 'running' end
      for _, set in ipairs(keys('delayed', 'prioritized', 'waiting-children', 'completed', 'failed')) do
        if redis.call('ZSCORE', set, job.id) then return 'changed' end
      end
    end
    -- Taking a waiting job out of its list takes as long as the list is, unless it is near the side searched from.
    local longSearches = 0
    local function chargeSearch(job, side)
      local place = job.set or redis.pcall('LPOS', prefix .. wait, job.id, 'RANK', side, 'MAXLEN', ${NEAR})
      if not place or type(place) == 'table' then longSearches = longSearches + 1 end
    end
    local function perform(job) ${perItem} end

    local results = {}
    for index, job in ipairs(input.items) do
      results[index] = perform(job)
      if longSearches == ${LONG_SEARCHES_PER_CALL} then break end
    end
    return results`);
}

/** Always with a delay, however short, since a paused queue's waiting list differs between versions. */
export const ADD = forEachJob(
  addDelayedJob,
  `if job.id ~= '' and redis.call('EXISTS', prefix .. job.id) == 1 then return { job.id, false } end
   local options = cjson.decode(job.options)
   options.delay = job.delay
   local arguments = cmsgpack.pack({ prefix, job.id, job.name, input.now })
   input.keys = input.keys or keys('marker', 'meta', 'id', 'delayed', 'completed', 'events')
   local added = library(input.keys, { arguments, job.data, cmsgpack.pack(options) })
   return { added, true }`,
);

/** BullMQ's scripts stop at a key of the wrong type, which would fail the other jobs of the batch. */
function forEachStoredJob(library: { content: string } | null, perItem: string): Script {
  return forEachJob(
    library,
    `local stored = redis.call('TYPE', prefix .. job.id).ok
     if stored ~= 'hash' and stored ~= 'none' then return 'damaged' end
     -- A script that is refused a command halfway would leave the job in no list at all.
     local function lacks(command, ...)
       return redis.acl_check_cmd and not redis.acl_check_cmd(command, prefix .. 'wait', ...)
     end
     ${perItem}`,
  );
}

export const CHANGES: Record<MessageChange['action'], Script> = {
  cancel: forEachStoredJob(
    removeJob,
    `local problem = misplaced(job)
     if problem then return problem end
     local parentPrefix, parentId = string.match(redis.call('HGET', prefix .. job.id, 'parentKey') or '', '(.*:)(.*)')
     if parentPrefix and (lacks('SREM', '') or lacks('SCARD') or lacks('RPUSH', '')) then return 'forbidden' end
     local owner = parentPrefix and redis.call('HGET', parentPrefix .. 'meta', 'version')
     if owner and not string.match(owner, '^bullmq:[${WRITABLE_MAJORS.join('')}]%.') then return 'parent' end
     local parentList = parentPrefix and waitingListOf(parentPrefix)
     chargeSearch(job, 1)
     local code = library(keys(job.id, 'repeat'), { job.id, '0', prefix })
     -- Removing its last child puts a parent in 'wait', even in a queue that version 5 has paused.
     if parentList == 'paused' and redis.call('LREM', parentPrefix .. 'wait', 1, parentId) == 1 then
       redis.call('RPUSH', parentPrefix .. 'paused', parentId)
     end
     return ({ [1] = 'done', [0] = 'running', [-8] = 'repeats' })[code] or 'changed'`,
  ),
  prioritize: forEachStoredJob(
    changePriority,
    `local problem = stored == 'none' and 'gone' or misplaced(job)
     if problem then return problem end
     -- The library would send the job to the back of its line for nothing.
     if tonumber(redis.call('HGET', prefix .. job.id, 'priority') or 0) == job.priority then return 'done' end
     if job.set and job.set ~= 'prioritized' then
       -- This is all that the library would do, after searching the whole waiting list.
       redis.call('HSET', prefix .. job.id, 'priority', job.priority)
     else
       if lacks('LPUSH', '') then return 'forbidden' end
       chargeSearch(job, -1)
       library(keys(wait, 'paused', 'meta', 'prioritized', 'active', 'pc', 'marker'), { job.priority, prefix, job.id, '0' })
     end
     return 'done'`,
  ),
  deliver: forEachStoredJob(
    promote,
    `if stored == 'none' then return 'gone' end
     if lacks('LPUSH', '') then return 'forbidden' end
     local all = keys('delayed', wait, 'paused', 'meta', 'prioritized', 'active', 'pc', 'events', 'marker')
     return library(all, { prefix, job.id }) == 0 and 'done' or 'changed'`,
  ),
  reschedule: forEachStoredJob(
    changeDelay,
    `local score = job.onlyIfDueAt and redis.call('ZSCORE', prefix .. 'delayed', job.id)
     if score and math.floor(score / ${SCORE_STEP}) ~= job.onlyIfDueAt then return 'changed' end
     local code = library(keys('delayed', 'meta', 'marker', 'events'), { job.delay, input.now, job.id, prefix .. job.id })
     return ({ [0] = 'done', [-1] = 'gone' })[code] or 'changed'`,
  ),
  retry: forEachStoredJob(
    reprocessJob,
    `if lacks('LPUSH', '') then return 'forbidden' end
     local all = keys(job.id, 'events', job.set, wait, 'meta', 'active', 'marker', 'prioritized', 'pc')
     local code = library(all, { job.id, 'LPUSH', job.set == 'failed' and 'failedReason' or 'returnvalue', job.set, '0', '0' })
     return ({ [1] = 'done', [-1] = 'gone' })[code] or 'changed'`,
  ),
  edit: forEachStoredJob(
    null,
    `local problem = stored == 'none' and 'gone' or misplaced(job)
     if problem then return problem end
     if redis.sha1hex(redis.call('HGET', prefix .. job.id, 'data') or '') ~= job.was then return 'changed' end
     redis.call('HSET', prefix .. job.id, 'data', job.data)
     return 'done'`,
  ),
};
