import type { ConcernCode } from '../concerns';
import type { Pair } from './pairs';

/** A label for lists; what was seen, with its likely cause; and the next step. */
export const concerns = {
  'source-down': {
    label: ['Down', '不可用'],
    cause: ['Lockwatch cannot read this source. {detail}', 'Lockwatch 无法读取该数据源。{detail}'],
    next: [
      'Check the server, the network and the password. Lockwatch keeps trying by itself.',
      '请检查服务器、网络和密码。Lockwatch 会自动重连。',
    ],
  },
  'no-expiry': {
    label: ['Never expires', '永不过期'],
    cause: [
      'This lock has no expiry, so if its holder has crashed it stays held for good.',
      '该锁没有过期时间，持有者一旦崩溃，它将一直不被释放。',
    ],
    next: ['Check that its holder is no longer working, then release it.', '确认持有者已不在工作后，再释放它。'],
  },
  blocked: {
    label: ['Blocked', '被阻塞'],
    cause: [
      'The lock is free, but {count, plural, one {a waiter that no longer listens is} other {# waiters that no longer listen are}} first in its queue, so nobody can take it.',
      '锁是空闲的，但队首有 {count} 个已失联的等待者，导致其他人都拿不到锁。',
    ],
    next: ['Remove the dead waiter, or wait for its place to time out.', '移除失联的等待者，或等待其排队超时。'],
  },
  'holder-silent': {
    label: ['Holder silent', '续期停止'],
    cause: [
      'It was renewed every {limit}, but not for the last {age}. Its holder has probably crashed or frozen.',
      '该锁原本每 {limit}续期一次，但已有 {age}没有续期。持有者可能已崩溃或卡死。',
    ],
    next: [
      'It frees itself when its time runs out. Release it only if others cannot wait that long.',
      '到期后它会自动释放。只有在其他进程等不及时才需要手动释放。',
    ],
  },
  unreadable: {
    label: ['Unreadable message', '消息无法解析'],
    cause: [
      'Redisson cannot unpack message {detail}: it is malformed, or another version wrote it. Messages behind it are stuck, and those ahead of it may be delivered again every 5 s.',
      'Redisson 无法解析消息 {detail}：它已损坏，或由其他版本写入。排在它后面的消息都被卡住，排在它前面的则可能每 5 秒重复投递一次。',
    ],
    next: [
      'Deliver it if it is sound. Otherwise set it aside, which keeps its bytes in the audit record.',
      '如果消息本身完好，请直接投递；否则请将它移出队列，原始内容会保留在审计记录中。',
    ],
  },
  'no-mover': {
    label: ['Nothing moves it', '无人转移'],
    cause: [
      'No running client has opened this delayed queue, so due messages stay where they are. A consumer that only calls take() moves nothing.',
      '没有任何运行中的客户端打开过该延迟队列，到期消息因此无人转移。只调用 take() 的消费者不会转移消息。',
    ],
    next: [
      'Deliver the overdue, or let Lockwatch move this queue. For a lasting fix, have the consumer call getDelayedQueue when it starts.',
      '可立即投递逾期消息，或让 Lockwatch 代为转移。要根治，请让消费者在启动时调用 getDelayedQueue。',
    ],
  },
  overdue: {
    label: ['Overdue', '已逾期'],
    cause: [
      '{count, plural, one {One message is overdue, by {age}} other {# messages are overdue, the oldest by {age}}}.',
      '有 {count, number} 条消息已逾期，最早的已晚 {age}。',
    ],
    next: [
      'Deliver them now. Then look for workers or clients that hang or cannot keep up, and check their clocks.',
      '可立即投递这些消息，再检查 Worker 或客户端是否卡住、处理不及，以及它们的时钟是否准确。',
    ],
  },
  'no-worker': {
    label: ['No worker', '无 Worker'],
    cause: [
      'Messages are ready, but no worker or consumer is taking them.',
      '消息已就绪，但没有 Worker 或消费者来取。',
    ],
    next: [
      'Start the service that works this queue. Nothing is lost meanwhile.',
      '请启动处理该队列的服务。在此期间消息不会丢失。',
    ],
  },
  'jobs-failing': {
    label: ['Jobs failing', '任务失败'],
    cause: [
      '{count, plural, one {One job} other {# jobs}} failed for good in the last {minutes} minutes.',
      '最近 {minutes} 分钟内有 {count, number} 个任务最终失败。',
    ],
    next: [
      'Look at the errors, and retry once their cause is fixed. No worker takes a failed job up again by itself.',
      '请查看失败原因，修复后再重试。Worker 不会再自动重试已失败的任务。',
    ],
  },
  'waiters-piling': {
    label: ['Waiters piling up', '等待者堆积'],
    cause: [
      '{count} clients wait for this lock, and more keep coming while one holder keeps it.',
      '有 {count} 个客户端在等待该锁，持有者未变，等待者还在增加。',
    ],
    next: [
      'See what the holder is doing. If it hangs, restart it, which is safer than a release.',
      '请查看持有者在做什么。如果它已卡住，重启它比强制释放更安全。',
    ],
  },
  'long-held': {
    label: ['Held too long', '持有过久'],
    cause: [
      'It has been held for {age}, and locks like it are done within {limit}.',
      '该锁已被持有 {age}，而同类锁通常在 {limit}内结束。',
    ],
    next: [
      'Check whether its holder is still working before you release it.',
      '释放之前，请先确认持有者是否仍在工作。',
    ],
  },
  'leases-expiring': {
    label: ['Leases expire', '租约频繁到期'],
    cause: [
      '{count} recent holds of {detail} ran out of time instead of being released, so two holders may have worked at once.',
      '{detail} 最近有 {count} 次持有是到期失效而非正常释放，可能出现过两个持有者同时工作。',
    ],
    next: [
      'Give the work a longer lease, or find why holders die before they unlock.',
      '请延长租约，或查明持有者为何在解锁前退出。',
    ],
  },
  'stuck-flag': {
    label: ['Stuck flag', '标志位卡住'],
    cause: [
      'Its lock has been held by {detail} for at least {age}, and has no expiry. Every run is skipped until it is cleared.',
      '它的锁已被 {detail} 持有至少 {age}，且不会过期。清除之前，每次执行都会被跳过。',
    ],
    next: [
      'Check that the run on that host is over, then release the lock.',
      '确认该主机上的执行已经结束，再释放这把锁。',
    ],
  },
  'possible-deadlock': {
    label: ['Possible deadlock', '可能死锁'],
    cause: [
      '{count} sessions each wait for a lock that the next one holds. A session is shared by all threads of its client, so they may yet go on.',
      '{count} 个会话互相等待对方持有的锁。一个会话由客户端的所有线程共用，因此它们仍有可能继续运行。',
    ],
    next: [
      'If none moves, release one lock of the cycle or restart its holder. Taking locks in one order prevents it.',
      '如果始终没有进展，请释放环上的一把锁或重启其持有者。按固定顺序加锁可以避免死锁。',
    ],
  },
  'foreign-child': {
    label: ['Foreign child', '被无关节点阻塞'],
    cause: [
      'The node {detail} under this path is no lock node, but Curator sorts it first. Nobody can take the lock while it is there.',
      '该路径下的 {detail} 不是锁节点，却被 Curator 排在最前。只要它存在，谁都拿不到锁。',
    ],
    next: [
      'Find what created that node, and move or delete it under Nodes.',
      '请查明该节点的来源，并在“节点”页面中移走或删除它。',
    ],
  },
  'trigger-blocked': {
    label: ['Blocked', '被阻塞'],
    cause: [
      'It waits for an earlier run to end, but no live node is running one.',
      '它在等待上一次执行结束，但没有任何存活的节点在执行。',
    ],
    next: [
      'Unblock it, or start a node, which clears up after dead ones.',
      '请解除阻塞，或启动一个节点，它会清理失联节点留下的状态。',
    ],
  },
  'trigger-error': {
    label: ['In error', '处于错误状态'],
    cause: [
      'The scheduler could not start its job, and will not try again by itself.',
      '调度器无法启动该任务，且不会自动重试。',
    ],
    next: [
      'Find the cause in the application’s log, often a missing class. Then reset it.',
      '请在应用日志中查明原因（常见的是缺少类），然后重置。',
    ],
  },
  'missed-run': {
    label: ['Missed run', '漏执行'],
    cause: [
      '{count, plural, one {The run that was due {age} ago did not start} other {# runs in a row did not start, the first due {age} ago}}.',
      '连续 {count} 次未按时执行，最早一次应在 {age}前开始。',
    ],
    next: [
      'Check that the application is up, and that nothing holds the task back. Then run it by hand if it cannot wait.',
      '请检查应用是否在运行、任务是否被阻塞。如果等不到下一次，请手动执行。',
    ],
  },
  'duplicate-run': {
    label: ['Ran twice', '重复执行'],
    cause: [
      'It ran {count} times for the one time that was due {age} ago: {detail}.',
      '{age}前的同一个计划时间被执行了 {count} 次：{detail}。',
    ],
    next: [
      'Check what the second run did. A lock that is freed before the slowest host’s tick lets that host in, so compare their clocks.',
      '请检查重复执行造成的影响。如果锁在最慢的主机触发之前就已释放，该主机会再执行一次，请核对各主机的时钟。',
    ],
  },
  'dead-node': {
    label: ['Dead node', '节点失联'],
    cause: [
      '{count, plural, =0 {No live node can run it} other {A node that runs it has stopped answering: {detail}}}.',
      '{count, plural, =0 {没有存活的节点可以执行它} other {执行它的节点已失联：{detail}}}。',
    ],
    next: ['Start the application that runs this task.', '请启动执行该任务的应用。'],
  },
  'long-running': {
    label: ['Running too long', '执行过久'],
    cause: [
      'A run has been going for {age}, and its runs are done within {limit}.',
      '本次执行已持续 {age}，而它通常在 {limit}内结束。',
    ],
    next: ['See whether its host is still working on it.', '请确认所在主机是否仍在处理。'],
  },
  'run-failed': {
    label: ['Last run failed', '上次执行失败'],
    cause: ['Its last run failed {age} ago.', '上一次执行在 {age}前失败。'],
    next: ['Read its error among the task’s recent runs.', '请在该任务的最近执行中查看错误。'],
  },
  'mixed-recipes': {
    label: ['Mixed recipes', '混用多种锁'],
    cause: [
      '{count} kinds of lock are in use on this one path. They do not exclude each other, so each can have a holder at once.',
      '同一路径上使用了 {count} 种锁。它们互不排斥，可以同时各有持有者。',
    ],
    next: ['Use one kind on a path, in every application.', '请让所有应用在同一路径上只使用一种锁。'],
  },
  'sequence-limit': {
    label: ['Sequence near its end', '序号即将耗尽'],
    cause: [
      'This path’s sequence number is at {count, number}. At 2,147,483,647 it stops, and several clients can then hold the lock at once.',
      '该路径的序号已达 {count, number}。到 2,147,483,647 后不再增长，届时多个客户端可能同时持有该锁。',
    ],
    next: [
      'Delete the path while it has no children. It then starts from 0.',
      '请在该路径没有子节点时删除它，序号会从 0 重新开始。',
    ],
  },
  'zone-unknown': {
    label: ['Zone unknown', '时区未知'],
    cause: [
      'Its times are stored with no zone, and Lockwatch cannot yet tell which the application uses. What is shown of them may be hours off.',
      '它的时间不带时区，Lockwatch 暂时无法判断应用使用的时区，因此显示的时间可能相差数小时。',
    ],
    next: [
      'Wait for one run, which shows the zone, or set timeZone for this source in the config file.',
      '等待一次执行即可推断出时区，也可以在配置文件中为该数据源设置 timeZone。',
    ],
  },
  'partly-watched': {
    label: ['Partly watched', '仅部分监视'],
    cause: [
      '{detail} is too large to be watched whole, so locks and tasks in it may be missing.',
      '{detail} 过大，无法完整监视，其中的锁和任务可能有遗漏。',
    ],
    next: [
      'In ZooKeeper, name the paths that matter as this source’s roots. Of a scheduler’s table, only 10,000 tasks are read: look for the rest in the scheduler itself.',
      'ZooKeeper 请在该数据源的 roots 中指定需要监视的路径。调度器的表只读取 10,000 个任务，其余的请到调度器中查看。',
    ],
  },
  'may-evict': {
    label: ['May evict locks', '锁可能被淘汰'],
    cause: [
      'When memory is full, this server drops keys by its policy {detail}. A dropped lock lets a second holder in.',
      '内存用满时，该服务器会按 {detail} 策略淘汰键。锁被淘汰后，第二个持有者就能进入。',
    ],
    next: [
      'Set maxmemory-policy to noeviction, or keep locks apart from caches.',
      '请将 maxmemory-policy 设为 noeviction，或把锁与缓存分开存放。',
    ],
  },
  'clock-skew': {
    label: ['Clocks disagree', '时钟不一致'],
    cause: ['The clock of {detail} differs from Lockwatch’s by {limit}.', '{detail} 的时钟与 Lockwatch 相差 {limit}。'],
    next: [
      'Check time sync on both machines. Due times and history may be off by as much.',
      '请检查两台机器的时间同步。到期时间和历史记录可能有同样大小的偏差。',
    ],
  },
} satisfies Record<ConcernCode, Record<'label' | 'cause' | 'next', Pair>>;
