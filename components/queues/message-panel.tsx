import { BookmarkPlus, CopyPlus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import { actionsFor, type MessageAction } from '@/lib/message-actions';
import type { MessageDetail, Queue } from '@/lib/schemas/queues';
import { refresh } from '../data/refresher';
import { useApi } from '../data/use-api';
import { StateBadge } from '../jobs/state-badge';
import { jobPath } from '../jobs/use-job';
import { Badge } from '../ui/badge';
import { Button, IconButton } from '../ui/button';
import { ErrorNotice, Notice } from '../ui/notice';
import { Skeleton } from '../ui/page';
import { SidePanel } from '../ui/side-panel';
import { useKeys } from '../ui/use-keys';
import { MessageDetails } from './message-details';
import { ConfirmDialog, EditDialog, PriorityDialog, RescheduleDialog, SaveTemplateDialog } from './message-dialogs';
import { labelOfAction } from './message-preview';
import { RetryAlike } from './retry-alike';
import { ScheduleDialog } from './schedule-dialog';

interface MessagePanelProps {
  queue: Queue;
  id: string;
  canAct: boolean;
  /** Shows another message, or with null closes the panel. */
  onShow(id: string | null): void;
}

type OpenDialog = Exclude<MessageAction, 'shift'> | 'duplicate' | 'template';

export function MessagePanel({ queue, id, canAct, onShow }: MessagePanelProps): ReactNode {
  const t = useTranslations('queues');
  const texts = useTranslations('messages');
  const { data: lastSeen, error } = useApi<MessageDetail>(jobPath(queue.id, id));
  const [dialog, setDialog] = useState<OpenDialog | null>(null);
  const gone = error?.status === 404;
  const message = gone ? undefined : lastSeen;
  const actions = message ? actionsFor(queue.kind, message.state).filter((action) => action !== 'shift') : [];
  useKeys({ m: canAct && actions.includes('reschedule') ? () => setDialog('reschedule') : undefined });

  const closeDialog = (newId?: string): void => {
    setDialog(null);
    if (newId) refresh('message-search');
    if (newId && newId !== id) onShow(newId);
  };
  // A dialog outlives its message, so that it can say why the action was refused.
  const props = lastSeen && { queue, message: lastSeen, onClose: closeDialog };

  return (
    <SidePanel
      title={id}
      onClose={() => onShow(null)}
      tools={
        message &&
        canAct && (
          <>
            <IconButton label={texts('duplicate')} icon={CopyPlus} onClick={() => setDialog('duplicate')} />
            <IconButton label={texts('saveTemplate')} icon={BookmarkPlus} onClick={() => setDialog('template')} />
          </>
        )
      }
      badges={
        message && (
          <>
            <StateBadge state={message.state} />
            <Badge>{message.payload.codec}</Badge>
            {message.repeats && <Badge>{t('repeats')}</Badge>}
          </>
        )
      }
      footer={
        lastSeen &&
        canAct && (
          <>
            <RetryAlike queue={queue} failed={message?.state === 'failed' && message} />
            {actions.map((action) => (
              <Button
                key={action}
                shortcut={action === 'reschedule' ? 'm' : undefined}
                className={action === 'cancel' ? 'text-bad' : undefined}
                onClick={() => setDialog(action)}
              >
                {texts(`actions.${labelOfAction(action, lastSeen.state)}`)}
              </Button>
            ))}
          </>
        )
      }
    >
      {gone ? <Notice>{t('messageGone')}</Notice> : <ErrorNotice error={error} />}
      {message ? <MessageDetails queue={queue} message={message} canAct={canAct} /> : !error && <Skeleton rows={5} />}
      {props && dialog === 'reschedule' && <RescheduleDialog {...props} />}
      {props && dialog === 'edit' && <EditDialog {...props} />}
      {props && dialog === 'prioritize' && <PriorityDialog {...props} />}
      {props && dialog === 'template' && <SaveTemplateDialog {...props} />}
      {props && dialog === 'duplicate' && (
        <ScheduleDialog queue={queue} original={lastSeen} onClose={() => closeDialog()} />
      )}
      {props && (dialog === 'cancel' || dialog === 'deliver' || dialog === 'retry') && (
        <ConfirmDialog {...props} action={dialog} />
      )}
    </SidePanel>
  );
}
