import Link from 'next/link';
import type { ReactNode } from 'react';
import { useTranslations } from 'use-intl';
import type { AuditEntry } from '@/lib/schemas/audit';
import type { List } from '@/lib/schemas/common';
import type { HistoryEntry } from '@/lib/schemas/history';
import { withParams } from '../data/api';
import { useApi } from '../data/use-api';
import { LINK } from '../shell/links';
import { Facts } from '../ui/facts';
import { Section } from '../ui/side-panel';
import { Time } from '../ui/time';

/** A record names its lock but not the source, so its time tells it from a namesake's. */
const SAME_MOMENT_MS = 5000;

/** Who forced this hold to end, and why. */
export function LastRelease({ hold: { name, endedAt } }: { hold: HistoryEntry }): ReactNode {
  const t = useTranslations();
  const gapOf = ({ at }: AuditEntry): number => Math.abs(Date.parse(at) - Date.parse(endedAt));
  const [record] = (useApi<List<AuditEntry>>('/audit', { q: name }).data?.items ?? [])
    .filter(({ action, target, outcome }) => action === 'lock.release' && target === name && outcome === 'released')
    .sort((a, b) => gapOf(a) - gapOf(b));
  if (!record || gapOf(record) > SAME_MOMENT_MS) return null;
  return (
    <Section
      title={t('locks.lastForced')}
      aside={
        <Link href={withParams('/audit', { entry: record.id })} className={LINK}>
          {t('operations.auditRecord')}
        </Link>
      }
    >
      <Facts
        facts={[
          [t('audit.who'), record.user],
          [t('audit.when'), <Time key="at" at={record.at} />],
          [t('audit.reason'), record.reason],
        ]}
      />
    </Section>
  );
}
