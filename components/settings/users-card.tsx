import { KeyRound, Plus, UserCheck, UserX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import type { Role } from '@/lib/roles';
import type { NewUser, User } from '@/lib/schemas/accounts';
import type { List } from '@/lib/schemas/common';
import { PasswordField } from '../auth/password-field';
import { send } from '../data/api';
import { useAction } from '../data/use-action';
import { useApi } from '../data/use-api';
import { Badge } from '../ui/badge';
import { Button, IconButton } from '../ui/button';
import { Clipped } from '../ui/data-table';
import { DeleteButton } from '../ui/delete-button';
import { FormDialog } from '../ui/dialog';
import { Field, Input } from '../ui/fields';
import { ErrorNotice } from '../ui/notice';
import { Card } from '../ui/page';
import { toast } from '../ui/toast';
import { RoleField, RoleSelect } from './role-select';

type Open = { dialog: 'add' } | { dialog: 'password' | 'disable'; user: User } | null;

export function UsersCard(): ReactNode {
  const t = useTranslations('settings');
  const users = useApi<List<User>>('/users', { limit: 1000 });
  const [open, setOpen] = useState<Open>(null);
  const close = (): void => setOpen(null);
  const changeRole = useAction(
    ({ id, role }: { id: string; role: Role }) => send('PUT', `/users/${id}/role`, { role }),
    {
      changes: ['users', 'session'],
      onDone: () => toast(t('roleChanged')),
    },
  );
  const enable = useAction((id: string) => send('POST', `/users/${id}/enable`), {
    changes: ['users'],
    onDone: () => toast(t('userEnabled')),
  });

  return (
    <Card
      title={t('users')}
      aside={
        <Button icon={Plus} onClick={() => setOpen({ dialog: 'add' })}>
          {t('addUser')}
        </Button>
      }
    >
      <ErrorNotice banner error={users.error ?? changeRole.error ?? enable.error} />
      <ul className="divide-y">
        {users.data?.items.map((user) => (
          <li key={user.id} className="flex min-h-12 flex-wrap items-center justify-end gap-2 py-2 pr-3 pl-4">
            <span className="flex min-w-0 flex-1 items-center gap-2 @max-md:basis-full">
              <Clipped text={user.email} className={user.disabled ? 'text-soft' : 'font-medium'} />
              {user.signOn && <Badge tone="accent">{t('signOn')}</Badge>}
              {user.disabled && <Badge tone="warn">{t('disabled')}</Badge>}
            </span>
            <RoleSelect
              aria-label={t('roleOf', { name: user.email })}
              disabled={user.signOn}
              title={user.signOn ? t('roleFromGroups') : undefined}
              className="disabled:opacity-60"
              value={user.role}
              onChange={(role) => changeRole.mutate({ id: user.id, role })}
            />
            <IconButton
              label={t('setPasswordOf', { name: user.email })}
              icon={KeyRound}
              className={user.signOn ? 'invisible' : undefined}
              onClick={() => setOpen({ dialog: 'password', user })}
            />
            <IconButton
              label={t(user.disabled ? 'enableUser' : 'disableUser', { name: user.email })}
              icon={user.disabled ? UserCheck : UserX}
              onClick={() => (user.disabled ? enable.mutate(user.id) : setOpen({ dialog: 'disable', user }))}
            />
            <DeleteButton
              path={`/users/${user.id}`}
              title={t('removeUser', { name: user.email })}
              consequence={t(user.signOn ? 'removeSignOnUserEffect' : 'removeUserEffect')}
              submitLabel={t('removeOneUser')}
            />
          </li>
        ))}
      </ul>
      {open?.dialog === 'add' && <AddUserDialog onClose={close} />}
      {open?.dialog === 'password' && <SetPasswordDialog user={open.user} onClose={close} />}
      {open?.dialog === 'disable' && <DisableDialog user={open.user} onClose={close} />}
    </Card>
  );
}

function AddUserDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations();
  const [user, setUser] = useState<NewUser>({ email: '', password: '', role: 'viewer' });
  const add = useAction(() => send('POST', '/users', user), { changes: ['users'], onDone: onClose });
  return (
    <FormDialog
      title={t('settings.addUser')}
      submitLabel={t('settings.addUser')}
      action={add}
      onSubmit={add.mutate}
      onClose={onClose}
    >
      <Field label={t('auth.email')}>
        <Input
          type="email"
          required
          autoComplete="off"
          value={user.email}
          onChange={({ target }) => setUser({ ...user, email: target.value })}
        />
      </Field>
      <PasswordField
        label={t('auth.password')}
        isNew
        value={user.password}
        onChange={(password) => setUser({ ...user, password })}
      />
      <RoleField value={user.role} onChange={(role) => setUser({ ...user, role })} />
    </FormDialog>
  );
}

function DisableDialog({ user, onClose }: { user: User; onClose(): void }): ReactNode {
  const t = useTranslations('settings');
  const disable = useAction(() => send('POST', `/users/${user.id}/disable`), { changes: ['users'], onDone: onClose });
  return (
    <FormDialog
      title={t('disableUser', { name: user.email })}
      submitLabel={t('disableOneUser')}
      submitLook="danger"
      action={disable}
      onSubmit={disable.mutate}
      onClose={onClose}
    >
      <p>{t('disableUserEffect')}</p>
    </FormDialog>
  );
}

function SetPasswordDialog({ user, onClose }: { user: User; onClose(): void }): ReactNode {
  const t = useTranslations('settings');
  const [password, setPassword] = useState('');
  const save = useAction(() => send('PUT', `/users/${user.id}/password`, { password }), {
    changes: ['session'],
    onDone() {
      toast(t('passwordChanged'));
      onClose();
    },
  });
  return (
    <FormDialog
      title={t('setPasswordOf', { name: user.email })}
      submitLabel={t('save')}
      action={save}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <p className="text-soft">{t('setPasswordEffect')}</p>
      <PasswordField label={t('newPassword')} isNew value={password} onChange={setPassword} />
    </FormDialog>
  );
}
