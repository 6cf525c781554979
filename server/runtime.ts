import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { Alerts } from './alerts/alerts';
import { AuditLog } from './audit/audit-log';
import type { Actor } from './auth/actor';
import { ApiTokens } from './auth/api-tokens';
import { createAuthLibrary } from './auth/auth-library';
import { Cookies } from './auth/cookies';
import { FirstAdmin } from './auth/first-admin';
import { RecentLogins } from './auth/recent-logins';
import { Sessions } from './auth/sessions';
import { SignOn } from './auth/sign-on';
import { Users } from './auth/users';
import { Changes } from './changes';
import type { Settings } from './config/settings';
import { HistoryLog } from './history/history-log';
import { JobCharts } from './history/job-charts';
import { applyRetention } from './history/retention';
import { ImportLedger } from './imports/import-ledger';
import { Imports } from './imports/imports';
import { CandidateList } from './locks/candidate-list';
import { HoldRecorder } from './locks/hold-recorder';
import { HoldStatistics } from './locks/hold-statistics';
import { HolderNames } from './locks/holder-names';
import { LockGroups } from './locks/lock-groups';
import { LockIndex } from './locks/lock-index';
import { LockReleases } from './locks/lock-releases';
import { LockRules } from './locks/lock-rules';
import { LockViews } from './locks/lock-view';
import { log } from './log';
import { Mask, NO_MASK } from './masking/mask';
import { startMetrics } from './metrics/metrics';
import { NodeBrowser } from './nodes/node-browser';
import { Operations } from './operations/operations';
import { ActionRecords } from './queues/action-records';
import { FailureGroups } from './queues/failure-groups';
import { Idempotency } from './queues/idempotency';
import { JobReads } from './queues/job-reads';
import { JobRecorder } from './queues/job-recorder';
import { KnownQueues } from './queues/known-queues';
import { MessageActions } from './queues/message-actions';
import { MessageReads } from './queues/message-reads';
import { MessageRecorder } from './queues/message-recorder';
import { MessageScheduling } from './queues/message-scheduling';
import { PayloadFormats } from './queues/payload-formats';
import { QueueIndex } from './queues/queue-index';
import { QueueManagement } from './queues/queue-management';
import { QueueMover } from './queues/queue-mover';
import { Schedulers } from './queues/schedulers';
import { Selections } from './queues/selections';
import { logFailure, repeat } from './repeat';
import { RedisSource } from './sources/redis/redis-source';
import type { Source } from './sources/source';
import { SqlSource } from './sources/sql/sql-source';
import { ZooKeeperSource } from './sources/zookeeper/zookeeper-source';
import { readSetting, settingOrFirst } from './store/settings';
import { openStore, type Store } from './store/store';
import { Tasks } from './tasks/tasks';

export interface Runtime {
  settings: Settings;
  changes: Changes;
  sources: Source[];
  locks: LockIndex;
  releases: LockReleases;
  groups: LockGroups;
  rules: LockRules;
  candidates: CandidateList;
  holderNames: HolderNames;
  queues: QueueIndex;
  mover: QueueMover;
  payloads: PayloadFormats;
  /** The view of messages that this caller may have. */
  messagesFor(actor: Actor): MessageReads;
  jobsFor(actor: Actor): JobReads;
  failuresFor(actor: Actor): FailureGroups;
  scheduling: MessageScheduling;
  selections: Selections;
  messageActions: MessageActions;
  actionRecords: ActionRecords;
  imports: Imports;
  operations: Operations;
  queueManagement: QueueManagement;
  schedulers: Schedulers;
  tasks: Tasks;
  alerts: Alerts;
  metrics(): Promise<string>;
  nodes: NodeBrowser;
  history: HistoryLog;
  jobCharts: JobCharts;
  audit: AuditLog;
  users: Users;
  sessions: Sessions;
  signOn?: SignOn;
  tokens: ApiTokens;
  recentLogins: RecentLogins;
  firstAdmin: FirstAdmin;
  /** Throws if the store does not answer. */
  checkStore(): Promise<void>;
  stop(): Promise<void>;
}

/** The only place where the parts are wired together. `url` is what people open, and `term` that of a replica's lead. */
export async function startRuntime(settings: Settings, url: string, term?: number): Promise<Runtime> {
  const store = await openStore(settings, term);
  return wire(settings, url, store).catch(async (error) => {
    await store.destroy();
    throw error;
  });
}

async function wire(settings: Settings, url: string, store: Store): Promise<Runtime> {
  const changes = new Changes().setMaxListeners(0);
  const audit = new AuditLog(store, changes);
  const recentLogins = new RecentLogins();
  // Whatever ends a login or changes a role is an audited action.
  audit.on('acted', () => recentLogins.forget());
  const holderNames = new HolderNames(store, audit, changes);
  const mask = new Mask(settings.mask);
  const history = new HistoryLog(store, changes, (id) => holderNames.of(id), mask);
  const auth = await createAuthLibrary(store, settings.publicUrl);
  const users = new Users(store, auth, audit, settings.oidc?.issuer);
  const cookies = new Cookies(auth);
  const sessions = new Sessions(auth, cookies, users, audit);
  const idempotency = new Idempotency(store);

  const idSecret = await settingOrFirst(store, 'message-id-secret', randomUUID());
  const sources: Source[] = [
    ...settings.redis.map((source) => new RedisSource(source, idSecret)),
    ...settings.zookeeper.map((source) => new ZooKeeperSource(source)),
    ...settings.sql.map((source) => new SqlSource(source)),
  ];
  const rules = new LockRules(store, audit, sources);
  const statistics = new HoldStatistics(store);
  await Promise.all([rules.load(settings.rules), statistics.load(Date.now()), holderNames.load()]);
  const firstWatchedAt = Number(await settingOrFirst(store, 'first-watched-at', String(Date.now())));
  const candidates = new CandidateList(rules, changes);
  const views = new LockViews(rules, holderNames);
  const holdRecorder = new HoldRecorder(store, history, statistics);
  const locks = new LockIndex({ changes, rules, views, candidates, statistics, recorder: holdRecorder });
  const queues = new QueueIndex(changes);
  const knownQueues = new KnownQueues(store, queues);
  await knownQueues.load(sources, Date.now());
  const mover = new QueueMover(queues, knownQueues, audit);
  const payloads = new PayloadFormats(store, audit, changes, mask);
  await payloads.load();
  const byRole = <Part>(make: (applied: Mask) => Part): ((actor: Actor) => Part) => {
    const open = make(NO_MASK);
    const masked = mask.hidesAnything ? make(mask) : open;
    return (actor) => (payloads.maskFor(actor) === NO_MASK ? open : masked);
  };
  const selections = new Selections(queues);
  const actionRecords = new ActionRecords(store);
  const operations = new Operations(audit, changes);
  const ledger = new ImportLedger(store);
  const messageRecorder = new MessageRecorder(store, history, queues, payloads);
  const jobRecorder = new JobRecorder(store, history, queues);

  const running = new AbortController();
  const { signal } = running;
  setMaxListeners(0, signal);
  for (const source of sources) {
    locks.watch(source, await holdRecorder.restore(source.id));
    queues.watch(source);
  }
  const tasks = new Tasks({ store, history, audit, changes, mask, sources, locks, rules, queues });
  await tasks.load(settings.tasks);
  const alerts = new Alerts({ store, audit, changes, settings, url, sources, locks, queues, tasks: tasks.index });
  await alerts.load();
  const firstAdmin = await FirstAdmin.offer(users);

  // Nothing that can fail is awaited from here on, since nobody would stop what has started.
  for (const source of sources) source.start(signal, statusReporter(source, changes, signal));

  const loops = [
    alerts.follow(signal),
    tasks.follow(signal),
    repeat(100, signal, () => jobRecorder.tick()),
    repeat(200, signal, () => messageRecorder.tick()),
    repeat(50, signal, () => mover.tick()),
    repeat(500, signal, () => knownQueues.save(Date.now())),
    repeat(200, signal, () => payloads.sample(queues.all())),
    repeat(200, signal, () => locks.tick(Date.now())),
    repeat(250, signal, () => holdRecorder.flush(locks.bySource.values())),
    repeat(10_000, signal, () => statistics.save()),
    repeat(60_000, signal, async () => {
      await history.applyMask(signal);
      await applyRetention(store, settings.retention, Date.now(), signal);
      await idempotency.forgetOld(Date.now());
      await ledger.forgetOld(Date.now());
    }),
  ];

  return {
    settings,
    changes,
    sources,
    locks,
    releases: new LockReleases(locks, views, audit),
    groups: new LockGroups(locks, statistics, holderNames, firstWatchedAt),
    rules,
    candidates,
    holderNames,
    queues,
    mover,
    queueManagement: new QueueManagement(queues, audit, operations),
    schedulers: new Schedulers(store, queues, payloads, audit),
    payloads,
    messagesFor: byRole((applied) => new MessageReads(queues, payloads, applied)),
    jobsFor: byRole((applied) => new JobReads(queues, applied)),
    failuresFor: byRole((applied) => new FailureGroups(applied)),
    scheduling: new MessageScheduling({ queues, payloads, audit, idempotency, operations, actionRecords }),
    selections,
    messageActions: new MessageActions({ queues, payloads, audit, operations, actionRecords, selections }),
    actionRecords,
    imports: new Imports({ queues, payloads, audit, operations, ledger }),
    operations,
    tasks,
    alerts,
    metrics: startMetrics({ sources, locks, queues, tasks: tasks.index, history }),
    nodes: new NodeBrowser({ sources, audit, changes, operations, rules, signal }),
    history,
    jobCharts: new JobCharts(store, history),
    audit,
    users,
    sessions,
    signOn: settings.oidc && new SignOn({ settings: settings.oidc, url, users, sessions, cookies, audit }),
    recentLogins,
    tokens: new ApiTokens(store, audit),
    firstAdmin,
    checkStore: async () => void (await readSetting(store, 'first-watched-at')),
    async stop() {
      await operations.stopAll();
      await mover.stop();
      running.abort();
      await Promise.all([...loops, jobRecorder.idle()]);
      await holdRecorder.flush(locks.bySource.values(), true).catch(logFailure);
      await messageRecorder.finish().catch(logFailure);
      await knownQueues.save(Date.now()).catch(logFailure);
      await statistics.save().catch(logFailure);
      await store.destroy();
    },
  };
}

function statusReporter(source: Source, changes: Changes, running: AbortSignal): () => void {
  let lastProblem: string | null = null;
  return () => {
    // Closing a source's connections is no news of it.
    if (running.aborted) return;
    changes.announce('sources');
    const { name, problem } = source.status();
    if (problem === lastProblem) return;
    lastProblem = problem;
    if (problem) log.warn({ source: name }, problem);
    else log.info({ source: name }, 'The source answers again.');
    // Each lock, queue and task says whether it is stale.
    changes.announce('locks');
    changes.announce('queues');
    changes.announce('tasks');
  };
}
