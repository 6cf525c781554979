import type { ReactNode } from 'react';
import { useTranslations } from 'use-intl';
import type { AlertRule } from '@/lib/schemas/alerts';
import type { List } from '@/lib/schemas/common';
import { useApi, useHasRole } from '../data/use-api';
import { DeleteButton } from '../ui/delete-button';
import { ErrorNotice } from '../ui/notice';
import { Card, CardNote } from '../ui/page';
import { ScopeLabel } from './scope-fields';
import { useRuleText } from './use-rule-text';

export function RulesCard(): ReactNode {
  const t = useTranslations('alerts.rules');
  const ruleText = useRuleText();
  const isAdmin = useHasRole('admin');
  const { data, error } = useApi<List<AlertRule>>('/alerts/rules', { limit: 1000 });
  return (
    <Card title={t('title')}>
      <ErrorNotice banner error={error} />
      {data?.total === 0 && <CardNote>{t('none')}</CardNote>}
      <ul className="divide-y">
        {data?.items.map((rule) => (
          <li key={rule.id} className="flex items-center gap-2 py-2 pr-3 pl-4">
            <div className="min-w-0 flex-1">
              <ScopeLabel scope={rule} />
              <p className="text-soft">{ruleText(rule)}</p>
            </div>
            {rule.origin !== 'admin' && <span className="pr-1 text-xs text-soft">{t(rule.origin)}</span>}
            {rule.origin === 'admin' && isAdmin && (
              <DeleteButton
                path={`/alerts/rules/${rule.id}`}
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
