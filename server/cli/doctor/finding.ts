import { setTimeout } from 'node:timers/promises';

/**
 * Only a `problem` is a failure. `notice`: something that few need is not available. `unchecked`: it cannot be known
 * without writing, or in the time given.
 */
export interface Finding {
  check: 'config' | 'store' | 'watching' | 'acting';
  status: 'ok' | 'notice' | 'problem' | 'unchecked';
  message: string;
  missingRights?: string[];
}

export function rightsFinding(check: 'watching' | 'acting', missingRights: string[], whenWell: string): Finding {
  return missingRights.length
    ? { check, status: 'problem', message: `Missing rights: ${missingRights.join(', ')}.`, missingRights }
    : { check, status: 'ok', message: whenWell };
}

export function actingUnchecked(message: string): Finding {
  return { check: 'acting', status: 'unchecked', message };
}

export async function until(ready: () => boolean, signal: AbortSignal): Promise<void> {
  while (!ready() && !signal.aborted) await setTimeout(20);
}
