import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import type { AuditRecord } from '@/lib/schemas/audit';
import { useApi, useHasRole } from '../data/use-api';
import { MessageResults } from '../operations/message-results';
import { Button } from '../ui/button';
import { CodeBlock } from '../ui/code-block';
import { Facts } from '../ui/facts';
import { ErrorNotice, Notice } from '../ui/notice';
import { Section, SidePanel } from '../ui/side-panel';
import { Time } from '../ui/time';
import { LockAsItWas } from './lock-as-it-was';
import { Outcome } from './outcome';
import { RestoreDialog } from './restore-dialog';

export function AuditPanel({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const t = useTranslations('audit');
  const messages = useTranslations('messages');
  const { data: entry, error } = useApi<AuditRecord>(`/audit/${id}`);
  const [restoring, setRestoring] = useState(0);
  const restorable = (useHasRole('operator') && entry?.restorable) || 0;
  return (
    <SidePanel
      title={entry?.target ?? ''}
      onClose={onClose}
      footer={
        restorable > 0 && (
          <Button onClick={() => setRestoring(restorable)}>{messages('restore', { count: restorable })}</Button>
        )
      }
      badges={entry && <Outcome outcome={entry.outcome} />}
    >
      <ErrorNotice error={error} />
      {entry && (
        <>
          {entry.error && <Notice tone="warn">{entry.error}</Notice>}
          <Facts
            facts={[
              [t('action'), t(`actions.${entry.action}`)],
              [t('when'), <Time key="at" at={entry.at} />],
              [t('who'), entry.user],
              [t('through'), t(`via.${entry.via}`)],
              [t('reason'), entry.reason],
            ]}
          />
          {entry.messageCount > 0 && (
            <Section title={messages('results')}>
              <MessageResults auditId={id} />
            </Section>
          )}
          {entry.details && (
            <Section title={t(entry.action.startsWith('lock.') ? 'priorState' : 'details')}>
              {entry.action === 'lock.release' && <LockAsItWas lock={JSON.parse(entry.details)} at={entry.at} />}
              <CodeBlock json text={entry.details} />
            </Section>
          )}
        </>
      )}
      {restoring > 0 && <RestoreDialog auditId={id} count={restoring} onClose={() => setRestoring(0)} />}
    </SidePanel>
  );
}
