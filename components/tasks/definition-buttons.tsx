import { KeyRound, Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import type { TaskDetail } from '@/lib/schemas/tasks';
import { useHasRole } from '../data/use-api';
import { Button } from '../ui/button';
import { DeleteDialog } from '../ui/delete-dialog';
import { DefinitionDialog } from './definition-dialog';
import { TokenDialog } from './token-dialog';

export function DefinitionButtons({
  task: { id, name, kind },
  definition,
}: {
  task: TaskDetail;
  definition: NonNullable<TaskDetail['definition']>;
}): ReactNode {
  const t = useTranslations('tasks');
  const isAdmin = useHasRole('admin');
  const [open, setOpen] = useState<'edit' | 'token' | 'remove' | null>(null);
  const close = (): void => setOpen(null);
  const { origin, hasToken, ...fields } = definition;
  const fixed = !isAdmin || origin === 'config';
  return (
    <>
      <Button icon={Pencil} disabled={fixed} onClick={() => setOpen('edit')}>
        {t('define.edit')}
      </Button>
      {kind === 'reported' && (
        <Button icon={KeyRound} disabled={!isAdmin} onClick={() => setOpen('token')}>
          {t('token.issue')}
        </Button>
      )}
      <Button look="quiet" icon={Trash2} disabled={fixed} onClick={() => setOpen('remove')}>
        {t('define.remove')}
      </Button>
      {origin === 'config' && <p className="grow text-xs text-soft">{t('obstacles.config')}</p>}
      {open === 'edit' && <DefinitionDialog id={id} initial={fields} onClose={close} />}
      {open === 'token' && <TokenDialog id={id} replaces={hasToken} onClose={close} />}
      {open === 'remove' && (
        <DeleteDialog
          path={`/task-definitions/${id}`}
          title={t('define.removeTitle', { name })}
          consequence={t('define.removeEffect')}
          submitLabel={t('define.removeSubmit')}
          onClose={close}
        />
      )}
    </>
  );
}
