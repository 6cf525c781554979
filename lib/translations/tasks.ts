import type { Verdict } from '../schemas/tasks';
import type { TaskAction, TaskKind } from '../task-kinds';
import type { Pair, Pairs } from './pairs';

/** The `kind` chooses what is said of its scheduler. */
const actions = {
  run: {
    label: ['Run now', '立即执行'],
    effect: [
      '{kind, select, quartz {It starts when a node next looks for work, by default within 30 s. It gets the job’s data, not this trigger’s.} elasticjob {Every live instance is asked to run its shards.} bullmq {One job like its own is added to its queue.} other {Its admin is asked to run it with its stored parameter.}} Its schedule does not change.',
      '{kind, select, quartz {节点下次轮询时开始执行，默认在 30 秒内。只会带上任务本身的数据，不含此触发器的数据。} elasticjob {将通知每个存活的实例执行各自的分片。} bullmq {将向其队列添加一个同样的任务。} other {将请求调度中心以已保存的参数执行一次。}}执行计划不变。',
    ],
    done: ['Requested a run of {name}', '已请求执行 {name}'],
  },
  pause: {
    label: ['Pause', '暂停'],
    effect: [
      'No further run starts, and one that is under way goes on. {kind, select, elasticjob {An instance that restarts enables itself again.} other {}}',
      '之后不再启动新的执行，正在进行的不受影响。{kind, select, elasticjob {实例重启后会自行恢复启用。} other {}}',
    ],
    done: ['Paused {name}', '已暂停 {name}'],
  },
  resume: {
    label: ['Resume', '恢复'],
    effect: [
      '{kind, select, quartz {If a time has passed meanwhile, its misfire policy may run it at once.} other {It runs again from its next time.}}',
      '{kind, select, quartz {如果期间错过了执行时间，它可能按错过策略立即执行。} other {它将从下一个计划时间起继续执行。}}',
    ],
    done: ['Resumed {name}', '已恢复 {name}'],
  },
  reset: {
    label: ['Reset', '重置'],
    effect: [
      'The trigger leaves its error state and may run at once. It fails again unless the cause has been fixed.',
      '触发器将脱离错误状态，并可能立即执行。如果原因尚未修复，它会再次出错。',
    ],
    done: ['Reset {name}', '已重置 {name}'],
  },
  unblock: {
    label: ['Unblock', '解除阻塞'],
    effect: [
      'All triggers of this job may run again. It is refused if a live node is running the job. A node that is only frozen could still finish its run beside the next.',
      '该任务的所有触发器将恢复可执行。如果有存活的节点正在执行，操作会被拒绝。如果节点只是卡住而非退出，它仍可能与下一次执行同时运行。',
    ],
    done: ['Unblocked {name}', '已解除 {name} 的阻塞'],
  },
} satisfies Record<TaskAction, Record<'label' | 'effect' | 'done', Pair>>;

export const tasks = {
  actions,
  /** Where a scheduler's own console has another word. */
  ownWords: {
    elasticjob: { pause: ['Disable', '禁用'], resume: ['Enable', '启用'] },
    'xxl-job': { pause: ['Stop', '停止'], resume: ['Start', '启动'] },
  },
  submit: ['{action}: 1 task', '{action}：1 个任务'],
  kinds: {
    guarded: ['By a lock', '由锁保护'],
    reported: ['Self-reported', '自行上报'],
    bullmq: ['BullMQ', 'BullMQ'],
    quartz: ['Quartz', 'Quartz'],
    'xxl-job': ['XXL-JOB', 'XXL-JOB'],
    elasticjob: ['ElasticJob', 'ElasticJob'],
  } satisfies Record<TaskKind, Pair>,
  states: {
    running: ['Running', '执行中'],
    active: ['Scheduled', '计划中'],
    idle: ['Idle', '空闲'],
    paused: ['Paused', '已暂停'],
    blocked: ['Blocked', '被阻塞'],
    error: ['In error', '出错'],
    finished: ['Finished', '已结束'],
  },
  verdicts: {
    completed: ['Completed', '已完成'],
    ran: ['Ran', '已执行'],
    running: ['Running', '执行中'],
    failed: ['Failed', '失败'],
    doubled: ['Ran twice', '重复执行'],
    missed: ['Missed', '漏执行'],
    unknown: ['Unknown', '未知'],
  } satisfies Record<Verdict, Pair>,
  count: ['{count, plural, one {# task} other {# tasks}}', '{count, number} 个任务'],
  search: ['Search names, handlers and locks', '搜索名称、处理器或锁'],
  task: ['Task', '任务'],
  state: ['State', '状态'],
  recent: ['Recent runs', '最近执行'],
  host: ['Host', '主机'],
  once: ['Once, {time}', '仅一次：{time}'],
  onDemand: ['On demand', '按需触发'],
  estimated: ['Worked out from its schedule', '根据执行计划推算'],
  late: ['{duration} late', '已晚 {duration}'],
  none: ['No scheduled task is known', '尚未发现定时任务'],
  noneHint: [
    'Quartz, XXL-JOB, ElasticJob and BullMQ are found by themselves. An admin can add a task that a lock guards, or one that reports its own runs.',
    'Quartz、XXL-JOB、ElasticJob 和 BullMQ 的任务会被自动发现。管理员还可以添加由锁保护或自行上报的任务。',
  ],
  gone: ['This task is no longer there.', '该任务已不存在。'],
  expression: ['Expression', '表达式'],
  zoneUnknown: ['Not known', '未知'],
  groups: {
    bullmq: ['Queue', '队列'],
    quartz: ['Scheduler', '调度器'],
    'xxl-job': ['Executor', '执行器'],
    elasticjob: ['Namespace', '命名空间'],
  },
  facts: {
    description: ['Description', '描述'],
    handler: ['Handler', '处理器'],
    trigger: ['Trigger', '触发器'],
    calendar: ['Calendar', '日历'],
    owner: ['Owner', '负责人'],
    routing: ['Routing', '路由策略'],
    misfire: ['After a miss', '错过之后'],
    failover: ['Failover', '失效转移'],
    concurrent: ['May overlap', '允许并发'],
  },
  misfires: {
    'fire-once': ['Runs once, right away', '立即补执行一次'],
    'fire-all': ['Runs each that it missed', '逐次全部补执行'],
    skip: ['Waits for its next time', '等待下一次'],
  },
  yes: ['Yes', '是'],
  no: ['No', '否'],
  notHeld: ['not held now', '当前未被持有'],
  blindness: {
    'no-zone': [
      'Its zone is not known, so its times cannot be worked out. Give the task one, or set timeZone for its source.',
      '时区未知，无法推算计划时间。请为该任务指定时区，或为其数据源设置 timeZone。',
    ],
    'no-preview': [
      'Its times cannot be worked out from its schedule, so only the runs that were seen are shown.',
      '无法根据执行计划推算时间，因此只显示已观察到的执行。',
    ],
    'short-runs': [
      'A run of it could pass unseen, so a time with none counts as unknown, not as missed.',
      '它的执行有可能未被观察到，因此没有记录的时间点算作未知，而非漏执行。',
    ],
  },
  nodes: ['Nodes', '节点'],
  nodeStates: { alive: ['Alive', '存活'], dead: ['Dead', '失联'], disabled: ['Disabled', '已禁用'] },
  shards: ['Shards', '分片'],
  shard: ['shard {shard}', '分片 {shard}'],
  unassigned: ['Unassigned', '未分配'],
  marks: {
    running: ['Running', '执行中'],
    misfire: ['Misfire', '错过待补'],
    failover: ['Failover', '失效转移'],
    disabled: ['Disabled', '已禁用'],
  },
  extra: ['unplanned', '计划外'],
  noRuns: ['No run has been seen yet.', '尚未观察到执行。'],
  obstacles: {
    'not-operator': ['Viewers cannot act on tasks.', '查看者不能操作任务。'],
    'read-only': ['Its source is read-only.', '其数据源为只读。'],
    'no-admin': [
      'To act on it, set xxlJob for its source in the config file.',
      '如需操作，请在配置文件中为其数据源设置 xxlJob。',
    ],
    stale: ['Its source is down.', '其数据源不可用。'],
    config: ['It is described in the config file.', '它由配置文件定义。'],
  },
  define: {
    add: ['Add a task', '添加任务'],
    edit: ['Edit', '编辑'],
    editTitle: ['Edit the task', '编辑任务'],
    save: ['Save', '保存'],
    name: ['Name', '名称'],
    how: ['How its runs are seen', '如何得知它的执行'],
    byLock: ['It takes a lock', '它会加锁'],
    byReport: ['It reports them', '它自行上报'],
    lock: ['Lock or marker', '锁或标记'],
    lockHint: [
      'Each hold counts as one run, so name the one that only the host that does the work takes.',
      '每次持有计为一次执行，因此请填写只有真正执行任务的主机才会持有的那一个。',
    ],
    reportHint: ['You get a token for it after saving.', '保存后可为它签发上报令牌。'],
    cron: ['Cron expression', 'Cron 表达式'],
    cronHint: ['As the application has it, such as 0 0 2 * * ?', '与应用中的写法一致，例如 0 0 2 * * ?'],
    dialect: ['Read as', '表达式类型'],
    dialects: {
      auto: ['By its form', '自动判断'],
      spring: ['Spring', 'Spring'],
      quartz: ['Quartz', 'Quartz'],
      unix: ['crontab', 'crontab'],
    },
    zoneHint: ['The zone that the application runs in', '应用运行时所在的时区'],
    expected: ['A run takes at most (seconds)', '单次最长耗时（秒）'],
    expectedHint: ['Empty: judged by earlier runs', '留空则按以往执行判断'],
    remove: ['Remove', '删除'],
    removeTitle: ['Stop watching {name}', '停止监视 {name}'],
    removeEffect: [
      'The task itself goes on running, and its history stays. Its report token, if it has one, stops working.',
      '任务本身照常执行，历史记录也会保留。它的上报令牌（如有）将失效。',
    ],
    removeSubmit: ['Remove 1 task', '删除 1 个任务'],
  },
  token: {
    issue: ['Report token', '上报令牌'],
    effect: [
      'This token can report runs of this task, and nothing else. {replaces, select, true {Its present token stops working.} other {}}',
      '该令牌只能上报此任务的执行，别无他用。{replaces, select, true {现有令牌将失效。} other {}}',
    ],
    submit: ['Issue a token', '签发令牌'],
    shownOnce: [
      'Copy this now: the token is not shown again. When a run starts:',
      '请立即复制，令牌不会再次显示。开始执行时：',
    ],
    atEnd: ['When it ends, with completed or failed:', '结束时（completed 或 failed）：'],
    needed: ['It has no token yet, so it cannot report.', '尚未签发令牌，因此无法上报。'],
  },
} satisfies Pairs;
