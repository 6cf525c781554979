import type { ComponentProps, ReactNode } from 'react';
import { useFormatter, useTranslations } from 'use-intl';
import type { SourceStatus } from '@/lib/schemas/sources';
import { Facts } from '../ui/facts';
import { Time } from '../ui/time';
import { SourceDot } from './source-state';

interface SourceFactsProps extends ComponentProps<typeof Facts> {
  source: SourceStatus;
  /** After the server's version. */
  layout?: string | false | null;
}

export function isReached({ state }: SourceStatus): boolean {
  return state === 'live' || state === 'scanning';
}

/** What every source has, around the facts of its own kind. */
export function SourceFacts({ source, layout, facts }: SourceFactsProps): ReactNode {
  const t = useTranslations('sources');
  const format = useFormatter();
  const { address, version, staleSince, scanProgress, missingRights } = source;
  return (
    <Facts
      facts={[
        [
          t('address'),
          <span key="address" className="font-mono text-xs">
            {address}
          </span>,
        ],
        [t('server'), [version, layout].filter(Boolean).join(' · ')],
        [t('lastHeard'), staleSince && <Time at={staleSince} />],
        [t('discovery'), scanProgress !== null && format.number(scanProgress, { style: 'percent' })],
        ...facts,
        [
          t('missingRights'),
          isReached(source) && (missingRights.length ? <Codes codes={missingRights} /> : t('noneMissing')),
        ],
      ]}
    />
  );
}

export function Servers({ nodes }: { nodes: readonly { address: string; up: boolean }[] }): ReactNode {
  const t = useTranslations('sources.states');
  return nodes.map(({ address, up }) => (
    <span key={address} className="flex items-center gap-2 font-mono text-xs leading-5">
      <SourceDot state={up ? 'live' : 'down'} />
      {address}
      {!up && <span className="font-sans text-bad">{t('down')}</span>}
    </span>
  ));
}

export function Codes({ codes }: { codes: string[] }): ReactNode {
  return (
    <span className="flex flex-wrap gap-1">
      {codes.map((code) => (
        <code key={code} className="rounded bg-raised px-1.5 font-mono text-xs leading-5">
          {code}
        </code>
      ))}
    </span>
  );
}
