import { patternOf } from '@/lib/name-pattern';
import type { Evidence } from '@/lib/schemas/locks';
import { type Bytes, readable, textOf } from '@/server/bytes';
import type { CandidateReading } from '../../lock-source';
import { isRandomToken } from './formats/strings/tokens';
import { unwrapped } from './java-string';
import { signsOf } from './lock-names';
import type { StoredKey } from './stored-key';

const WEAK_WORD = /(?<![a-z])(locked|locking|leases?|leader|owner|running)(?![a-z])|[a-z](Locked|Lease|Leader)/;
/** A host and process id, or a time in milliseconds. */
const OWNER_VALUE = /^[a-z][\w.-]*[:@]\d{1,7}$|^\d+@[\w.-]+$|^1\d{12}$/i;
const SAMPLES_PER_PATTERN = 3;
const MAX_PATTERNS = 5000;

/** Weighs a string that no format has claimed. */
export function candidateOf({ name, value, ttlMs }: StoredKey): CandidateReading | null {
  if (value === undefined || name.startsWith('redisson_')) return null;
  const [plainName, plainValue] = [unwrapped(name), unwrapped(value)];
  const token = isRandomToken(plainValue) || OWNER_VALUE.test(plainValue);
  const echo = plainValue === plainName;
  const weakWord = WEAK_WORD.test(plainName);
  const { lockWord, secretWord } = signsOf(textOf(plainName));
  if (!lockWord && !weakWord && !((token || echo) && ttlMs !== null)) return null;

  const signs: [Evidence, boolean][] = [
    ['lock-word', lockWord],
    ['weak-word', weakWord],
    ['token-value', token],
    ['value-is-name', echo],
    ['has-expiry', ttlMs !== null],
  ];
  return {
    name: readable(plainName),
    evidence: signs.flatMap(([sign, present]) => (present ? sign : [])),
    secretLike: secretWord,
  };
}

/** Picks a few names of each pattern from a scan, so that a million sessions cost three reads. */
export class PatternSampler {
  private readonly taken = new Map<string, number>();

  takes(name: Bytes): boolean {
    const pattern = patternOf(name);
    const count = this.taken.get(pattern) ?? 0;
    if (count >= SAMPLES_PER_PATTERN || (!count && this.taken.size >= MAX_PATTERNS)) return false;
    this.taken.set(pattern, count + 1);
    return true;
  }
}
