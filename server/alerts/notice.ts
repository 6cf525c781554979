import { createHash } from 'node:crypto';
import { pathOf, type SubjectType } from '@/lib/alert-subjects';
import type { ConcernCode } from '@/lib/concerns';
import type { AlertNotice } from '@/lib/schemas/alerts';
import type { Group } from './grouping';
import type { Announcement } from './incident';
import { keyOf } from './lookout';

export interface NoticeItem {
  name: string;
  /** By name. A task that reports its own runs has none. */
  source?: string;
  path: string;
  concerns: ConcernCode[];
  detail?: string;
}

/** One message for one channel, in no language and no vendor's shape yet. */
export interface Notice {
  id: string;
  channel: string;
  at: number;
  status: AlertNotice['status'];
  type: SubjectType;
  code: ConcernCode;
  name: string;
  path: string;
  count: number;
  items: NoticeItem[];
  /** For a recovery, the ids of the firing notices. */
  follows: string[];
}

const ITEMS_KEPT = 50;
const LONGEST_TEXT = 500;
/** An id is as long as its key, and a link must fit the smallest message. */
const LONGEST_PATH = 400;

export function noticeOf(group: Group, sourceNameOf: (id: string) => string | undefined, now: number): Notice {
  const [{ status, channel, code, incident }] = group;
  const { type } = incident.subject;
  const itemOf = ({ incident: { subject, concerns } }: Announcement): NoticeItem => ({
    name: subject.name.slice(0, LONGEST_TEXT),
    source: sourceNameOf(subject.source),
    path: pathOf(subject, code).length > LONGEST_PATH ? '/alerts' : pathOf(subject, code),
    concerns: concerns.map((concern) => concern.code),
    detail: concerns.find((concern) => concern.code === code)?.detail?.slice(0, LONGEST_TEXT),
  });
  const { name, path } = itemOf(group[0]);
  // The same after a commit whose answer was lost, so that the outbox does not take it twice.
  const id = createHash('sha256').update(`${status} ${channel}`);
  for (const each of group) id.update(` ${keyOf(each.incident.subject)} ${each.dueAt}`);
  const firings = group.flatMap((each) => each.incident.told.filter((telling) => telling.channel === channel));
  return {
    id: id.digest('hex').slice(0, 32),
    channel,
    at: now,
    status,
    type,
    code,
    name,
    path: group.length > 1 ? '/alerts' : path,
    count: group.length,
    items: group.slice(0, ITEMS_KEPT).map(itemOf),
    follows: [...new Set(firings.map(({ noticeId }) => noticeId))].slice(-ITEMS_KEPT),
  };
}
