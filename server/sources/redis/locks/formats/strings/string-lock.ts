import type { Evidence } from '@/lib/schemas/locks';
import { readable, textOf } from '@/server/bytes';
import { JAVA_STREAM_PREFIX, unwrapped } from '../../java-string';
import type { Clues, LockDescription, LockFormat, Recognised, ReleasePlan } from '../../lock-format';
import { MAY_HAVE_LOCK_WORD, signsOf } from '../../lock-names';
import type { StoredKey } from '../../stored-key';
import { isOwnToken, isRandomToken, plainValue } from './tokens';

const MAX_TOKEN_BYTES = 128;
const DOCUMENT = /^\s*[{[<]/;
/** Values that say no more than "taken", or when, and so give nothing away. */
const FLAG = /^(|1|y|yes|ok|true|lock|locked|1\d{12})$/i;

/** Redis does not record the NX of a SET, so a rule or the name must vouch for a string. */
export function isVouchedFor({ name, value }: StoredKey, { rule }: Clues): boolean {
  if (value === undefined) return false;
  if (rule) return true;
  if (!MAY_HAVE_LOCK_WORD.test(name) || name.startsWith('redisson_')) return false;
  const plain = plainValue(value);
  if (plain.length > MAX_TOKEN_BYTES || DOCUMENT.test(plain) || plain.startsWith(JAVA_STREAM_PREFIX)) return false;
  const { lockWord, secretWord, guardsSecret, dataWord } = signsOf(textOf(unwrapped(name)));
  if (!lockWord || secretWord) return false;
  return isRandomToken(plain) || (!dataWord && (!guardsSecret || FLAG.test(plain)));
}

/** A lock whose value is its holder. */
export function describeString(key: StoredKey, sign: Evidence, identifiesHolder: boolean): LockDescription {
  const evidence = [sign];
  if (identifiesHolder) evidence.push('token-value');
  if (key.ttlMs !== null) evidence.push('has-expiry');
  return { holders: [{ id: readable(plainValue(key.value ?? '')) }], identifiesHolder, evidence };
}

/** Waiters poll, so there is nobody to wake. */
export function deleteKey({ key: { name } }: Recognised): ReleasePlan {
  return { wake: [], writes: [['DEL', name]] };
}

/** SET NX, as Jedis and RedisTemplate users, redsync, node-redlock and most other small libraries do it. */
export const stringLock: LockFormat = {
  kind: 'string',
  matches: isVouchedFor,
  describe: (key, _side, { rule }) =>
    describeString(key, rule ? 'rule' : 'lock-word', isOwnToken(plainValue(key.value ?? ''), key.name)),
  release: deleteKey,
};
