import type { ReactNode } from 'react';
import { useTranslations } from 'use-intl';
import { type ConcernCode, isCritical } from '@/lib/concerns';
import type { Concern } from '@/lib/schemas/concerns';
import { useNow } from '../data/clock';
import { Badge, type Tone } from '../ui/badge';
import { deferred } from '../ui/deferred';
import { Notice } from '../ui/notice';
import { useDuration } from '../ui/time';

const WaitCycle = deferred(async () => (await import('./wait-cycle')).WaitCycle);

/** Symptoms come before whatever explains them. The last of these is told first. */
const TOLD_FIRST: readonly ConcernCode[] = ['overdue', 'jobs-failing'];

export function toneOf(code: ConcernCode): Tone {
  return isCritical(code) ? 'bad' : 'warn';
}

export function ConcernBadges({ concerns, most = 2 }: { concerns: readonly Concern[]; most?: number }): ReactNode {
  const t = useTranslations('concerns');
  return (
    <>
      {concerns.slice(0, most).map(({ code }) => (
        <Badge key={code} tone={toneOf(code)}>
          {t(`${code}.label`)}
        </Badge>
      ))}
      {concerns.length > most && <Badge>+{concerns.length - most}</Badge>}
    </>
  );
}

/** What was seen and its likely cause, then the next step for the last concern, which is the nearest to the root. */
export function ConcernText({ concerns }: { concerns: readonly Concern[] }): ReactNode {
  const t = useTranslations('concerns');
  const duration = useDuration();
  const now = useNow();
  const story = concerns.toSorted((a, b) => TOLD_FIRST.indexOf(b.code) - TOLD_FIRST.indexOf(a.code));
  const last = story.at(-1);
  const causes = story.map(({ code, since, count = 0, durationMs = 0, detail = '' }) =>
    t(`${code}.cause`, {
      count,
      detail,
      age: duration(since ? now - Date.parse(since) : 0),
      limit: duration(durationMs, true),
      minutes: durationMs / 60_000,
    }),
  );
  return (
    <>
      <p className="text-ink">{causes.join(' ')}</p>
      <p className="text-soft">{last && t(`${last.code}.next`)}</p>
    </>
  );
}

export function ConcernNotices({ concerns }: { concerns: readonly Concern[] }): ReactNode {
  const t = useTranslations('concerns');
  return concerns.map((concern) => (
    <Notice key={concern.code} tone={toneOf(concern.code)}>
      <p className="font-semibold">{t(`${concern.code}.label`)}</p>
      <ConcernText concerns={[concern]} />
      {concern.cycle && <WaitCycle cycle={concern.cycle} />}
    </Notice>
  ));
}

/** All of one item's concerns as one story, above its list. */
export function ConcernBanner({
  concerns,
  children,
}: {
  concerns: readonly Concern[];
  children?: ReactNode;
}): ReactNode {
  const [worst] = concerns;
  return (
    worst && (
      <Notice banner tone={toneOf(worst.code)}>
        <ConcernText concerns={concerns} />
        {children}
      </Notice>
    )
  );
}
