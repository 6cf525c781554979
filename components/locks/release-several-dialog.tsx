import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import { needsTypedName } from '@/lib/lock-kinds';
import type { BulkReleaseResult, Lock } from '@/lib/schemas/locks';
import { ApiError, send } from '../data/api';
import { useAction } from '../data/use-action';
import { Badge } from '../ui/badge';
import { Clipped } from '../ui/data-table';
import { FormDialog, ReportDialog } from '../ui/dialog';
import { Notice, useErrorText } from '../ui/notice';
import { ReasonField } from '../ui/reason-field';
import { HolderCell } from './lock-cells';
import { ReleaseWarning } from './release-warning';

interface ReleaseSeveralProps {
  locks: Lock[];
  onClose(released: boolean): void;
}

export function ReleaseSeveralDialog({ locks, onClose }: ReleaseSeveralProps): ReactNode {
  const t = useTranslations('locks.release');
  const [reason, setReason] = useState('');
  const release = useAction(() =>
    send<BulkReleaseResult>('POST', '/locks/release', {
      locks: locks.map(({ id, revision }) => ({ id, revision })),
      reason,
    }),
  );

  const alone = locks.filter(({ kind }) => needsTypedName(kind)).map(({ name }) => name);
  const results = release.data?.results;
  if (results) {
    const count = results.filter(({ outcome }) => outcome === 'released').length;
    return (
      <ReportDialog title={t('releasedOf', { count, total: results.length })} onClose={() => onClose(true)}>
        <LockRows locks={locks} results={results} />
      </ReportDialog>
    );
  }
  return (
    <FormDialog
      wide
      title={t('title')}
      submitLabel={t('submit', { count: locks.length })}
      submitLook="danger"
      blocked={!reason.trim() || alone.length > 0}
      action={release}
      onSubmit={release.mutate}
      onClose={() => onClose(false)}
    >
      <p className="text-soft">{t('eachChecked')}</p>
      <LockRows locks={locks} />
      <ReleaseWarning locks={locks} />
      {alone.length > 0 && <Notice tone="bad">{t('onlyAlone', { names: alone.join(', ') })}</Notice>}
      <ReasonField value={reason} onChange={setReason} />
    </FormDialog>
  );
}

function LockRows({ locks, results }: { locks: Lock[] } & Partial<BulkReleaseResult>): ReactNode {
  const t = useTranslations('audit.outcomes');
  const errorText = useErrorText();
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
    <ul tabIndex={0} className="max-h-64 shrink-0 divide-y overflow-y-auto rounded-md border">
      {locks.map((lock, index) => {
        const { outcome, message } = results?.[index] ?? {};
        const named = outcome === 'released' || outcome === 'changed' || outcome === 'gone' || outcome === 'unknown';
        return (
          <li key={lock.id} className="px-3 py-1.5">
            <div className="flex items-center gap-3">
              <Clipped text={lock.name} className="flex-1 font-medium" />
              <span className="flex max-w-2/5 items-center gap-1.5">
                <HolderCell lock={lock} />
              </span>
              {outcome && (
                <Badge tone={outcome === 'released' ? 'good' : 'warn'}>{t(named ? outcome : 'refused')}</Badge>
              )}
            </div>
            {outcome && message && <p className="text-xs text-soft">{errorText(new ApiError(0, outcome, message))}</p>}
          </li>
        );
      })}
    </ul>
  );
}
