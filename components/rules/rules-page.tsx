'use client';

import { Plus, ShieldX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import type { List } from '@/lib/schemas/common';
import type { Candidate, Rule, RuleFields } from '@/lib/schemas/rules';
import { useApi, useHasRole, useSources } from '../data/use-api';
import { LockTabs } from '../locks/lock-tabs';
import { useSourceName } from '../sources/source-state';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { Clipped } from '../ui/data-table';
import { DeleteButton } from '../ui/delete-button';
import { ErrorNotice } from '../ui/notice';
import { Card, CardColumn, CardNote, Empty, Page } from '../ui/page';
import { SearchBox } from '../ui/search-box';
import { useDuration } from '../ui/time';
import { RuleDialog } from './rule-dialog';

const CANDIDATES_SHOWN = 50;

export function RulesPage(): ReactNode {
  const t = useTranslations();
  const [adding, setAdding] = useState<Partial<RuleFields> | null>(null);
  return (
    <Page title={t('pages.locks')} actions={<LockTabs />}>
      {useHasRole('admin') ? (
        <CardColumn>
          <Rules onAdd={() => setAdding({})} />
          <Candidates onDecide={setAdding} />
        </CardColumn>
      ) : (
        <Empty icon={ShieldX} title={t('rules.adminsOnly')} />
      )}
      {adding && <RuleDialog initial={adding} onClose={() => setAdding(null)} />}
    </Page>
  );
}

function Rules({ onAdd }: { onAdd(): void }): ReactNode {
  const t = useTranslations('rules');
  const kinds = useTranslations('locks.kinds');
  const [duration, sourceName] = [useDuration(), useSourceName()];
  const { data, error } = useApi<List<Rule>>('/rules', { limit: 1000 });
  return (
    <Card
      title={t('title')}
      aside={
        <Button icon={Plus} onClick={onAdd}>
          {t('add')}
        </Button>
      }
    >
      <ErrorNotice banner error={error} />
      {data?.total === 0 && <CardNote>{t('none')}</CardNote>}
      <ul className="divide-y">
        {data?.items.map((rule) => (
          <li key={rule.id} className="flex min-h-11 flex-wrap items-center gap-2 py-1.5 pr-3 pl-4">
            <Clipped text={rule.pattern} className="mr-1 font-mono" />
            <Badge tone={rule.ignore ? 'neutral' : 'accent'}>{t(rule.ignore ? 'areNotLocks' : 'areLocks')}</Badge>
            {rule.kind && <Badge>{kinds(`${rule.kind}.name`)}</Badge>}
            {rule.expectedHoldMs && <Badge>{t('expected', { duration: duration(rule.expectedHoldMs, true) })}</Badge>}
            {!rule.release && <Badge tone="warn">{t('forbidRelease')}</Badge>}
            {rule.source && <Badge>{sourceName(rule.source)}</Badge>}
            {rule.origin === 'config' ? (
              <span className="ml-auto pr-1 text-xs text-soft">{t('inConfig')}</span>
            ) : (
              <DeleteButton
                className="ml-auto"
                path={`/rules/${rule.id}`}
                title={t('remove', { pattern: rule.pattern })}
                consequence={t('removeEffect')}
                submitLabel={t('removeOne')}
              />
            )}
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Candidates({ onDecide }: { onDecide(rule: Partial<RuleFields>): void }): ReactNode {
  const t = useTranslations('rules');
  const evidenceText = useTranslations('locks.evidence');
  const sourceName = useSourceName();
  const severalSources = useSources().length > 1;
  const [q, setQ] = useState('');
  const { items, total = 0 } = useApi<List<Candidate>>('/candidates', { q, limit: CANDIDATES_SHOWN }).data ?? {};
  return (
    <Card
      title={
        <span className="whitespace-nowrap">
          {t('candidates')} <Badge>{total}</Badge>
        </span>
      }
      aside={<SearchBox label={t('searchCandidates')} value={q} onChange={setQ} />}
    >
      <p className="border-b px-4 py-2.5 text-soft">{t('candidatesHint')}</p>
      {items?.length === 0 && <CardNote>{t('noCandidates')}</CardNote>}
      <ul className="divide-y">
        {items?.map(({ id, source, pattern, example, evidence, secretLike }) => {
          const scope = { pattern, source: severalSources ? source : undefined };
          return (
            <li key={id} className="flex flex-wrap items-center gap-2 px-4 py-2.5">
              <div className="min-w-0 flex-1 basis-64">
                <p className="flex items-center gap-2">
                  <Clipped text={pattern} className="font-mono font-medium" />
                  {example !== pattern && <Clipped text={example} className="flex-1 font-mono text-xs text-soft" />}
                  {severalSources && <Badge>{sourceName(source)}</Badge>}
                </p>
                <p className="text-soft">
                  {evidence.map((sign) => evidenceText(sign)).join(' ')}{' '}
                  {secretLike && <span className="text-warn">{t('secretLike')}</span>}
                </p>
              </div>
              <Button onClick={() => onDecide(scope)}>{t('promote')}</Button>
              <Button look="quiet" onClick={() => onDecide({ ...scope, ignore: true })}>
                {t('ignore')}
              </Button>
            </li>
          );
        })}
      </ul>
      {total > CANDIDATES_SHOWN && <CardNote>{t('moreCandidates', { count: total - CANDIDATES_SHOWN })}</CardNote>}
    </Card>
  );
}
