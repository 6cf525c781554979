import type { ReactNode } from 'react';
import { shortHolder } from '@/lib/holder-id';
import { nameOf } from '@/lib/node-paths';
import type { Holder, Lock } from '@/lib/schemas/locks';
import { useHolderText } from './use-holder-text';

const HOLDERS_LISTED = 5;

/** The first few holders of a lock in full, or only the one given. */
export function HolderLines({ lock, only }: { lock: Lock; only?: Holder | null }): ReactNode {
  const holderText = useHolderText(lock);
  const lines = (only ? [only] : lock.holders).slice(0, HOLDERS_LISTED).map((each) => {
    const { id, host } = holderText(each);
    return (
      <span key={`${each.id} ${each.mode}`} className="block">
        <span className="block">{each.name ?? host}</span>
        {each.node && <span className="block font-mono text-xs leading-5">{shortHolder(nameOf(each.node))}</span>}
        <span className="font-mono text-xs leading-5">{id}</span>
      </span>
    );
  });
  return [...lines, !only && lock.holderCount > HOLDERS_LISTED && '…'];
}
