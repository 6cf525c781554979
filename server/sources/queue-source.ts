import type { MessageAction } from '@/lib/message-actions';
import type { MessageState } from '@/lib/message-states';
import type { JobOptions } from '@/lib/schemas/message-actions';
import type { Queue } from '@/lib/schemas/queues';
import type { JobInspector } from './job-inspector';
import type { QueueControls } from './queue-controls';
import type { QueueSchedulers } from './queue-schedulers';

export interface QueueReading {
  key: string;
  name: string;
  prefix: string;
  kind: Queue['kind'];
  /** Has exactly the states that this kind of queue has. */
  counts: Partial<Record<MessageState, number>>;
  paused: boolean;
  workers: number | null;
  nextDueAt: number | null;
  /** Delayed messages that are more than OVERDUE_AFTER_MS past their due time. */
  overdue: number;
  /** Changes whenever something happens in the queue, even if its counts come out the same. */
  activity: number;
  /** How many it has, for a kind of queue that has them. */
  schedulers?: number;
  /** When the waiting job that is taken next was added, or came due. */
  waitingSince?: number | null;
  /** Why no write is known to be safe for the library that owns it. */
  unwritable?: Exclude<Queue['readOnlyReason'], 'source' | null>;
  /** Set for a queue whose due messages are moved by its own clients. */
  transfer?: TransferReading;
}

export interface TransferReading {
  /** How many clients would move a due message. Null where the source does not say. */
  movers: number | null;
  /** The id of a due message that those clients cannot get past. */
  blockedBy: string | null;
  /** Set once due messages have sat for a while with none being taken. */
  untakenSince: number | null;
  /** False while the source holds no trace of the queue. */
  present: boolean;
  /** What the source has learned of the queue and could not learn again, to be handed back to `recall`. */
  memo: string;
}

export const OVERDUE_AFTER_MS = 15_000;

export interface StoredMessage {
  id: string;
  /** The id is Lockwatch's own invention, so a part of it means nothing to a search. */
  opaqueId?: boolean;
  state: MessageState;
  name: string | null;
  dueAt: number | null;
  createdAt: number | null;
  finishedAt: number | null;
  attempts: number | null;
  /** It is the next run of a scheduler. */
  repeats: boolean;
  /** Shorter than `size` where only a preview was read. */
  payload: Buffer;
  size: number;
  /** Why it failed, or what is wrong with how it is stored. */
  error: string | null;
  /** It is not a well-formed message, and `payload` holds all its bytes. It can only be set aside. */
  damaged?: boolean;
  /** The stored fields that do not hold what they should. The rest of the message is sound. */
  damagedFields?: string[];
  /** What else it takes to add the same message again, in the source's own notation. Only `read` gives it. */
  options?: string;
}

export interface MessageFilter {
  state: MessageState;
  /** For delayed messages; both ends count. */
  dueFrom?: number;
  dueTo?: number;
  /** For completed and failed jobs. */
  finishedBefore?: number;
}

export interface MessagePage {
  messages: StoredMessage[];
  total: number;
  nextCursor: string | null;
}

/**
 * What a walk must bring: only ids and times; those and errors; whole messages; or whole messages, of which the source may leave out any
 * that it can tell holds none of these texts in its id, name or payload.
 */
export type Wanted = 'ids' | 'errors' | 'whole' | Sought;

export interface Sought {
  anyOf: string[];
  /** Whether a payload matches once decoded, for a source that cannot look inside it. */
  holds(payload: Buffer): boolean;
}

export interface WalkStep extends MessagePage {
  /** How many messages of the list lie before `nextCursor`. */
  passed: number;
}

export interface NewMessage {
  payload: Buffer;
  dueAt: number;
  name?: string;
  options?: string;
  /** For a job: these go over `options`. */
  overrides?: JobOptions;
  /** Makes the write repeatable: it adds nothing while a message added under this same text is still stored. */
  uniqueId?: string;
}

/** Each applies only while the message is still in the state given. */
export type MessageChange = { id: string; state: MessageState } & (
  | { action: 'cancel' | 'deliver' | 'retry' }
  | { action: 'reschedule'; dueAt: number; onlyIfDueAt?: number }
  | { action: 'prioritize'; priority: number }
  | { action: 'edit'; payload: Buffer; was: Buffer }
);

export interface BulkWork {
  state: MessageState;
  action: MessageAction;
}

export type ChangeResult =
  /** `id` is given if the message has a new one. */
  { outcome: 'done'; id?: string } | { outcome: 'gone' | 'changed' } | { outcome: 'refused'; reason: string };

export interface FinishedJob {
  id: string;
  name: string;
  outcome: 'completed' | 'failed';
  startedAt: number | null;
  endedAt: number;
  waitMs: number | null;
  attempts: number | null;
  error: string | null;
  /** Its beginning, if the job could still be read. */
  payload: string | null;
}

export interface FinishedBatch {
  jobs: FinishedJob[];
  position: string | null;
  /** There is more to read at once. */
  more: boolean;
  /** Events between these times were trimmed before they were read. */
  gap?: { from: number; to: number };
  /** From a queue that keeps no events: jobs that finished since this time are to be sought among those it keeps. */
  recheckFrom?: number;
}

export interface JobLog {
  /** Jobs that finished after a position from an earlier batch, oldest first. */
  after(position: string | null): Promise<FinishedBatch>;
  /** Finished jobs that the queue itself still keeps, a page at a time. */
  retained(since: number): AsyncGenerator<FinishedJob[]>;
}

/** Something that Lockwatch did to a message. `unsure`: a write to it went unanswered. */
export interface Deed {
  action: 'add' | 'unsure' | MessageChange['action'];
  at: number;
  /** As the deed left it, or as it last was. */
  message: StoredMessage;
  /** The id that it had before an edit. */
  formerId?: string;
}

/** For a queue that neither moves its own messages nor records what became of them. */
export interface Transfer {
  /** Delivers some of the messages that are due, passing over damaged ones. Says how many. */
  moveDue(): Promise<number>;
  /** Waits for the writes under way, then gives each deed since the last call. */
  takeDeeds(): Promise<Deed[]>;
}

/**
 * Every call keeps its load on the source short, splitting long lists as needed. A write throws the refusal `unknown`
 * if some of it may have happened, and another refusal only if none did.
 */
export interface QueueHandle {
  /** Set where every payload has this codec. Otherwise it is inferred from the bytes. */
  readonly codec?: 'json';
  page(filter: MessageFilter, paging: { cursor?: string; offset: number; limit: number }): Promise<MessagePage>;
  /** The next stretch of a list, in the order of `page`. It paces itself. */
  walk(filter: MessageFilter, cursor: string | undefined, wanted: Wanted): Promise<WalkStep>;
  /** Whole messages, in whatever state each is now. */
  read(ids: readonly string[]): Promise<(StoredMessage | undefined)[]>;
  /** How many delayed messages are due from each of these times up to, but not at, the next. */
  countDue(edges: readonly number[]): Promise<number[]>;
  /** Gives each message's id, and whether it was added rather than found under its `uniqueId`. */
  add(messages: readonly NewMessage[]): Promise<{ id: string; added: boolean }[]>;
  /** Runs one batch of long work within the source's budget for that. */
  paced<Result>(batch: () => Promise<Result>): Promise<Result>;
  /** The same messages, in the order in which this action on them costs least and has the same result. */
  inCheapestOrder(ids: string[], work: BulkWork): Promise<string[]>;
  /** All must have the same action. Each is atomic. */
  change(changes: readonly MessageChange[]): Promise<ChangeResult[]>;
  readonly jobLog?: JobLog;
  readonly inspector?: JobInspector;
  readonly transfer?: Transfer;
  readonly controls?: QueueControls;
  readonly schedulers?: QueueSchedulers;
}

export interface QueueObserver {
  observe(reading: QueueReading, handle: QueueHandle): void;
  forget(key: string): void;
}

export interface QueueSource {
  /** Call before the source starts. */
  connect(observer: QueueObserver): void;
  reread(key: string): Promise<void>;
  /** Says that someone is looking at a queue. Gives a test of whether it is certain to be unwritten since. */
  checkpoint(key: string): () => Promise<boolean>;
  /** Watches a queue from an earlier run, though the source may now hold no trace of it. */
  recall(key: string, memo: string): void;
  forget(key: string): void;
}
