import clsx from 'clsx';
import { ChevronRight, CircleCheck, LoaderCircle } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useRef } from 'react';
import { useFormatter, useTranslations } from 'use-intl';
import { pathOf, type SubjectType } from '@/lib/alert-subjects';
import { concernRank } from '@/lib/concerns';
import type { Concern } from '@/lib/schemas/concerns';
import type { Overview } from '@/lib/schemas/overview';
import { ConcernBadges, ConcernText, toneOf } from '../concerns/concern';
import { SUBJECT_ICONS } from '../concerns/subject-icons';
import { useSources } from '../data/use-api';
import { LINK } from '../shell/links';
import { Badge, TONES } from '../ui/badge';
import { Clipped } from '../ui/data-table';
import { Card, Empty } from '../ui/page';
import { useKeys } from '../ui/use-keys';

interface Item {
  type: SubjectType;
  id: string;
  name: string;
  concerns: Concern[];
  /** Tells namesakes apart. */
  note?: string;
}

/** What needs attention in every source, worst first. */
export function Attention({ overview }: { overview: Overview }): ReactNode {
  const { locks, queues, tasks } = overview;
  const t = useTranslations('overview');
  const kinds = useTranslations('locks.kinds');
  const format = useFormatter();
  const sources = useSources();
  const items = [
    ...sources.filter(({ concerns }) => concerns.length).map((source): Item => ({ ...source, type: 'source' })),
    ...locks.worst.map((lock): Item => ({ ...lock, type: 'lock', note: kinds(`${lock.kind}.name`) })),
    ...queues.worst.map((queue): Item => ({ ...queue, type: 'queue' })),
    ...tasks.worst.map((task): Item => ({ ...task, type: 'task' })),
  ].sort((a, b) => concernRank(a.concerns) - concernRank(b.concerns));
  const more = (['locks', 'queues', 'tasks'] as const)
    .map((list) => ({ list, count: overview[list].concerning - overview[list].worst.length }))
    .filter(({ count }) => count > 0);
  const allLive = sources.length > 0 && sources.every(({ state }) => state === 'live');

  const list = useRef<HTMLUListElement>(null);
  const move = (by: number): void => {
    const links = [...(list.current?.querySelectorAll('a') ?? [])];
    links[Math.max(0, links.findIndex((link) => link.matches(':focus')) + by)]?.focus();
  };
  useKeys({ j: () => move(1), k: () => move(-1) });

  return (
    <Card
      title={
        <>
          {t('attention')}
          {items.length > 0 && (
            <Badge>{format.number(more.reduce((sum, { count }) => sum + count, items.length))}</Badge>
          )}
        </>
      }
    >
      {!items.length &&
        (allLive ? (
          <Empty icon={CircleCheck} tone="good" title={t('allWell')}>
            {t('allWellHint')}
          </Empty>
        ) : (
          <Empty icon={LoaderCircle} busy title={t('nothingYet')} />
        ))}
      <ul ref={list} className="divide-y">
        {items.map((item) => (
          <AttentionRow key={item.type + item.id} item={item} />
        ))}
        {more.length > 0 && (
          <li className="flex gap-4 px-4 py-2.5">
            {more.map(({ list, count }) => (
              <Link key={list} href={list === 'queues' ? '/queues' : `/${list}?concern=any`} className={LINK}>
                {t(`more.${list}`, { count })}
              </Link>
            ))}
          </li>
        )}
      </ul>
    </Card>
  );
}

function AttentionRow({ item }: { item: Item }): ReactNode {
  const { type, name, concerns, note } = item;
  const Icon = SUBJECT_ICONS[type];
  const [worst] = concerns;
  // A queue's concerns are one story: what is late, and why.
  const explained = type === 'queue' ? concerns : concerns.slice(0, 1);
  return (
    worst && (
      <li>
        <Link href={pathOf(item, worst.code)} className="flex items-start gap-3 px-4 py-3 hover:bg-canvas">
          <span
            className={clsx('mt-0.5 grid size-8 shrink-0 place-items-center rounded-md', TONES[toneOf(worst.code)])}
          >
            <Icon size={15} aria-hidden />
          </span>
          <div className="min-w-0 flex-1 wrap-anywhere">
            <p className="mb-0.5 flex flex-wrap items-center gap-x-2">
              <Clipped text={name} className="font-semibold" />
              <ConcernBadges concerns={concerns} />
              <span className="text-xs text-soft">{note}</span>
            </p>
            <ConcernText concerns={explained} />
          </div>
          <ChevronRight size={15} className="shrink-0 self-center text-soft" aria-hidden />
        </Link>
      </li>
    )
  );
}
