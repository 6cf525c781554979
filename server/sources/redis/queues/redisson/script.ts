import { defineWrite } from '../../timely-write';
import { BYTES_PER_CALL, ENTRIES_PER_CALL, NEAR } from './reader';

/** How many due members Redisson transfers at once. */
export const TRANSFER_BATCH = 100;
/** Reading a list's entry into a script costs as much as passing this many. */
const READ_COST = 25;

/**
 * Does `input.action` to each item until its budget is spent, and gives a verdict for each that it reached.
 *
 * A script does not roll back, so types and rights are checked before the first write. RPUSH cannot be tried
 * harmlessly, so an action that needs it does it first. The wake-up is published early for the same reason: no client
 * can act on it before the script ends.
 *
 * A list has no removal by index. So items that come with their likely `place` are overwritten with `input.mark`, and
 * all of those go in one pass before the script ends.
 */
export const WRITE = defineWrite(`
  local schedule, offered, destination = KEYS[1], KEYS[2], KEYS[3]
  local call, budget = redis.call, ${ENTRIES_PER_CALL}

  local TRIALS = { ZRANK = { '' }, ZADD = { 'no-number', '' }, LREM = { 'no-number', '' }, LSET = { 'no-number', '' },
    LINDEX = { 'no-number' }, LRANGE = { 'no-number', '' }, LPOS = { '', 'MAXLEN', '1' }, ZREM = { 'lockwatch-probe' } }
  local function isForbidden(command, key)
    if redis.acl_check_cmd then return not redis.acl_check_cmd(command, key, unpack(TRIALS[command] or { '' })) end
    if not TRIALS[command] then return false end
    local reply = redis.pcall(command, key, unpack(TRIALS[command]))
    local problem = type(reply) == 'table' and reply.err or ''
    return problem:find('user executing') or problem:find('NOPERM') or problem:find('Unknown Redis command')
  end

  -- A client that meets a member it cannot unpack has already pushed those ahead of it, and would on every wake-up.
  local function isJammed()
    local readers = { old = true, new = true }
    for _, member in ipairs(call('ZRANGEBYSCORE', schedule, 0, input.now, 'LIMIT', 0, input.inspect)) do
      readers.old = readers.old and pcall(struct.unpack, 'dLc0', member)
      readers.new = readers.new and pcall(struct.unpack, 'Bc0Lc0', member)
    end
    return not (readers.old or readers.new)
  end

  local drift, marked = input.drift, {}
  local function findNear(list, entry, guess)
    if call('LINDEX', list, guess) == entry then return guess end
    local widest = math.min(${NEAR}, math.floor(${BYTES_PER_CALL / 2} / (#entry + 1)))
    for _, reach in ipairs({ math.ceil(widest / 16), widest }) do
      local from = math.max(guess - reach, 0)
      budget = budget - 2 * reach * (${READ_COST} + #entry * ${ENTRIES_PER_CALL / BYTES_PER_CALL / 2})
      for index, each in ipairs(call('LRANGE', list, from, guess + reach)) do
        if each == entry then return from + index - 1 end
      end
    end
    local length = call('LLEN', list)
    local fromEnd = 2 * guess > length
    local place = call('LPOS', list, entry, 'RANK', fromEnd and -1 or 1)
    budget = budget - (place and (fromEnd and length - place or place) or length)
    return place
  end
  local function mark(list, item)
    local place = findNear(list, item.member, math.max(item.place - drift, 0))
    if not place then return 0 end
    drift = item.place - place
    call('LSET', list, place, input.mark)
    marked[list] = marked[list] or {}
    table.insert(marked[list], place)
    return 1
  end
  -- From both ends, which leaves out the widest stretch that has no mark.
  local function sweep(list, places)
    table.sort(places)
    local length, ahead, widest = call('LLEN', list), 0, 0
    for count = 0, #places do
      local stretch = (places[count + 1] or length) - (places[count] or -1)
      if stretch > widest then ahead, widest = count, stretch end
    end
    if ahead > 0 then call('LREM', list, ahead, input.mark) end
    if ahead < #places then call('LREM', list, ahead - #places, input.mark) end
  end

  local function unlist(list, item, likelyFromEnd)
    if item.place then return mark(list, item) end
    local entry = item.member
    for _, side in ipairs({ 1, -1 }) do
      budget = budget - ${2 * NEAR}
      if call('LPOS', list, entry, 'RANK', side, 'MAXLEN', ${NEAR}) then return call('LREM', list, side, entry) end
    end
    budget = budget - call('LLEN', list)
    return call('LREM', list, likelyFromEnd and -1 or 1, entry)
  end
  local function unschedule(item)
    unlist(offered, item, not item.place and 2 * call('ZRANK', schedule, item.member) > call('ZCARD', schedule))
    call('ZREM', schedule, item.member)
  end

  local actions = {}
  function actions.add(item, score)
    if score then return 'changed' end
    call('RPUSH', offered, item.member)
    call('ZADD', schedule, item.dueAt, item.member)
  end
  actions.cancel = unschedule
  function actions.reschedule(item) call('ZADD', schedule, item.dueAt, item.member) end
  function actions.deliver(item)
    call('RPUSH', destination, item.member:sub(item.headerBytes + 1))
    unschedule(item)
  end
  function actions.edit(item, score)
    if item.replacement == item.member then return end
    if call('ZSCORE', schedule, item.replacement) then return 'changed' end
    actions.add({ member = item.replacement, dueAt = score })
    unschedule(item)
  end

  local function performWaiting(item)
    if input.action == 'cancel' then return unlist(destination, item) == 0 and 'gone' or 'done' end
    local place = call('LPOS', destination, item.member)
    budget = budget - (place or budget)
    if not place then return 'gone' end
    call('LSET', destination, place, item.replacement)
    return 'done'
  end
  local function perform(item)
    if item.waiting then return { performWaiting(item) } end
    local score = call('ZSCORE', schedule, item.member)
    if not score and input.action ~= 'add' then return { 'gone' } end
    if item.onlyIfDueAt and math.max(math.floor(tonumber(score)), 0) ~= item.onlyIfDueAt then return { 'changed' } end
    return { actions[input.action](item, score) or 'done', score or nil }
  end

  call('ZCARD', schedule)
  call('LLEN', offered)
  for _, right in ipairs(input.rights) do
    if isForbidden(right[1], KEYS[right[2]]) then return { forbidden = right[1], target = KEYS[right[2]] } end
  end
  local wasJammed = isJammed()
  if not wasJammed and type(redis.pcall('PUBLISH', input.channel, '0')) == 'table' then
    return { forbidden = 'PUBLISH', target = input.channel }
  end

  local verdicts = {}
  for index, item in ipairs(input.items) do
    verdicts[index] = perform(item)
    if budget <= 0 then break end
  end
  for list, places in pairs(marked) do sweep(list, places) end
  if wasJammed and not isJammed() then redis.pcall('PUBLISH', input.channel, '0') end
  return { verdicts = verdicts, drift = drift }`);
