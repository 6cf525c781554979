import type { ReactNode } from 'react';
import { useTranslations } from 'use-intl';
import { Tabs } from '../ui/tabs';

export function QueueTabs(): ReactNode {
  const t = useTranslations('queues.tabs');
  return (
    <Tabs
      tabs={[
        ['/queues', t('list')],
        ['/queues/search', t('search')],
      ]}
    />
  );
}
