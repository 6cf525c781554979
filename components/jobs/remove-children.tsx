import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import type { ChildList } from '@/lib/schemas/jobs';
import type { Operation } from '@/lib/schemas/operations';
import { send } from '../data/api';
import { useAction } from '../data/use-action';
import { OperationDialog } from '../operations/operation-dialog';
import { Button } from '../ui/button';
import { FormDialog } from '../ui/dialog';
import { Notice } from '../ui/notice';
import { useJobPart } from './use-job';

export function RemoveChildren({ path, allowed }: { path: string; allowed: boolean }): ReactNode {
  const t = useTranslations('jobs.flow');
  const [asking, setAsking] = useState(false);
  const pending = useJobPart<ChildList>(allowed ? `${path}/children` : null, true, { group: 'pending' }).data;
  // A child that is running counts as pending, but cannot be removed.
  const offered = allowed && (pending?.nextCursor || pending?.items.some(({ state }) => state && state !== 'active'));
  const start = useAction(() => send<Operation>('POST', `${path}/cancel-children`));
  const close = (): void => {
    setAsking(false);
    start.reset();
  };
  if (start.data) return <OperationDialog id={start.data.id} title={t('removeChildren')} onClose={close} />;
  return (
    <>
      {offered && (
        <Button className="mt-1.5 h-7! self-start" onClick={() => setAsking(true)}>
          {t('removeChildren')}…
        </Button>
      )}
      {asking && (
        <FormDialog
          title={t('removeChildren')}
          submitLabel={t('removeThem')}
          submitLook="danger"
          action={start}
          onSubmit={start.mutate}
          onClose={close}
        >
          <Notice tone="warn">{t('removeChildrenEffect')}</Notice>
        </FormDialog>
      )}
    </>
  );
}
