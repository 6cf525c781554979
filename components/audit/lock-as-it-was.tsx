import type { ReactNode } from 'react';
import { useTranslations } from 'use-intl';
import type { Lock } from '@/lib/schemas/locks';
import { HolderLines } from '../locks/holder-lines';
import { Facts } from '../ui/facts';
import { useDuration } from '../ui/time';

/** Who held a lock, and for how long, when it was acted on. `releasing` names the one holder of a partial release. */
export function LockAsItWas({ lock, at }: { lock: Lock & { releasing?: string }; at: string }): ReactNode {
  const t = useTranslations('locks');
  const duration = useDuration();
  const chosen = lock.holders.find(({ id }) => id === lock.releasing);
  const count = chosen ? 1 : lock.holderCount;
  if (!count) return null;
  const heldMs = Date.parse(at) - Date.parse(chosen?.since ?? lock.heldSince);
  return (
    <div className="mb-3">
      <Facts
        facts={[
          [t('holders', { count }), <HolderLines key="holders" lock={lock} only={chosen} />],
          [t('heldFor'), `${lock.heldSinceExact ? '' : '≥ '}${duration(heldMs)}`],
        ]}
      />
    </div>
  );
}
