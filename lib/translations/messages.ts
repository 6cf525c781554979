import type { Pairs } from './pairs';

export const messages = {
  actions: {
    reschedule: ['Reschedule', '修改时间'],
    shift: ['Shift', '平移时间'],
    deliver: ['Deliver now', '立即投递'],
    retry: ['Retry', '重试'],
    edit: ['Edit', '修改内容'],
    prioritize: ['Priority', '优先级'],
    cancel: ['Cancel delivery', '取消投递'],
    remove: ['Remove', '删除'],
  },
  submit: {
    reschedule: ['Reschedule {count, plural, one {# message} other {# messages}}', '修改 {count, number} 条消息的时间'],
    shift: ['Shift {count, plural, one {# message} other {# messages}}', '平移 {count, number} 条消息'],
    deliver: ['Deliver {count, plural, one {# message} other {# messages}}', '投递 {count, number} 条消息'],
    retry: ['Retry {count, plural, one {# job} other {# jobs}}', '重试 {count, number} 个任务'],
    prioritize: [
      'Change the priority of {count, plural, one {# job} other {# jobs}}',
      '修改 {count, number} 个任务的优先级',
    ],
    cancel: ['Cancel {count, plural, one {# message} other {# messages}}', '取消 {count, number} 条消息'],
    remove: ['Remove {count, plural, one {# job} other {# jobs}}', '删除 {count, number} 个任务'],
  },
  effects: {
    shift: [
      'Each keeps its distance from the others. One that would land in the past is due at once.',
      '各消息之间的间隔不变。平移后落在过去的消息会立即到期。',
    ],
    deliver: [
      'Consumers can take what is delivered at once. That cannot be undone.',
      '消费者可以立即取走，此操作无法撤销。',
    ],
    prioritize: [
      'A job that is ready to run goes behind the others of its new priority.',
      '已就绪的任务会排在同一优先级的其他任务之后。',
    ],
    retry: [
      'A retried job goes to the back of the waiting ones, and runs again.',
      '任务会排到等待队列末尾并再次执行。',
    ],
    cancel: [
      'It is not delivered. Its audit record keeps it, and can restore it.',
      '消息不会被投递。审计记录会保留它，可从那里恢复。',
    ],
    remove: [
      'It leaves the queue for good, and can no longer be retried. History keeps its outcome.',
      '任务将从队列中永久删除，无法再重试。历史中仍保留其结果。',
    ],
  },
  did: {
    deliver: ['Delivered', '已投递'],
    prioritize: ['The priority is changed', '优先级已修改'],
    retry: ['Sent to run again', '已重新排队'],
    cancel: ['Cancelled. Audit can restore it.', '已取消，可在审计中恢复。'],
    remove: ['Removed', '已删除'],
  },
  moved: ['Now due at {time}', '已改为 {time} 到期'],
  edited: ['The payload is changed', '内容已修改'],
  save: ['Save', '保存'],
  duplicate: ['Duplicate', '复制为新消息'],
  saveTemplate: ['Save as a template', '另存为模板'],
  templateName: ['Template name', '模板名称'],
  templateHint: ['Offered when you schedule a message in this queue.', '在此队列新建消息时可以选用。'],
  templateSaved: ['The template is saved', '模板已保存'],
  export: ['Export', '导出'],
  andMore: ['and {count, number} more', '以及另外 {count, number} 条'],
  restore: ['Restore {count, plural, one {# message} other {# messages}}', '恢复 {count, number} 条消息'],
  restoreEffect: [
    'Each gets its old due time again. Any whose time has passed is delivered at once.',
    '各消息将恢复原到期时间，已过期的会立即投递。',
  ],
  results: ['Messages', '涉及的消息'],
  bulk: {
    all: ['Act on all…', '批量操作…'],
    allMatches: ['Act on all matches…', '操作全部匹配项…'],
    title: ['Several messages in {queue}', '批量操作 {queue} 中的消息'],
    counting: ['Counting…', '正在统计…'],
    count: [
      '{count, plural, =0 {No message matches.} one {One message.} other {# messages.}}',
      '共 {count, number} 条消息。',
    ],
    leftOut: [
      '{count, plural, one {A scheduler’s next run is} other {The next runs of # schedulers are}} left alone.',
      '{count} 个周期任务的下一次执行不受影响。',
    ],
    action: ['Action', '操作'],
    olderThan: ['Only those older than', '仅限早于'],
    shiftBy: ['By', '平移量'],
    direction: ['Direction', '方向'],
    later: ['Later', '推迟'],
    earlier: ['Earlier', '提前'],
  },
  failures: {
    title: ['Failures by cause', '失败原因分组'],
    noMessage: ['(no message)', '（无错误信息）'],
    trend: ['Failures from {from} to {to}', '{from} 至 {to} 的失败次数'],
    seen: ['first <first></first>, last <last></last>', '首次 <first></first>，最近 <last></last>'],
    retryAlike: ['Retry all {count, number} like it', '重试同因的 {count, number} 个'],
    retry: ['Retry these', '重试这组'],
    remove: ['Remove', '删除'],
    partial: [
      'These are the causes of the latest {count, number} failures.',
      '以上为最近 {count, number} 次失败的原因。',
    ],
    more: [
      '{count, number} more jobs failed in {causes, number} rarer ways.',
      '另有 {count, number} 个任务因 {causes, number} 种较少见的原因失败。',
    ],
  },
  payload: {
    label: ['Payload', '内容'],
    example: ['For example: {payload}', '例如：{payload}'],
    jsonHint: ['JSON. It is stored exactly as you type it.', 'JSON，将按输入原样保存。'],
    textHint: ['Sent as a string, in the codec {codec}.', '将以 {codec} 编码作为字符串发送。'],
    notJson: ['This is not JSON: {cause}', '这不是合法的 JSON：{cause}'],
    notInteger: ['This needs a whole number.', '请输入整数。'],
    notNumber: ['This needs a number.', '请输入数字。'],
    fixedHint: ['Kept as it is in the sample.', '保持与样本一致。'],
    unwritable: [
      'Lockwatch cannot write a payload like this one safely. {cause}',
      'Lockwatch 无法安全地写出这种内容。{cause}',
    ],
  },
  format: {
    label: ['Kind of message', '消息类型'],
    choose: ['Choose the codec that its consumer uses', '请选择消费者使用的编码'],
    text: ['Text', '文本'],
    seen: ['{what}, as seen in this queue ({codec})', '{what}，与队列中已有消息相同（{codec}）'],
    textIn: ['Text in {codec}', '{codec} 编码的文本'],
    noneSeen: [
      'No message has shown this queue’s codec yet. One that its consumer cannot decode is lost. Objects can be written once one has been seen.',
      '尚未见到能表明该队列编码的消息。消费者无法解码的消息会丢失。见到对象消息之后才能写入对象。',
    ],
    notAsSeen: ['A message that the consumer cannot decode is lost.', '消费者无法解码的消息会丢失。'],
    forget: ['Forget this template', '删除此模板'],
  },
  fieldList: {
    why: [
      'Kryo does not store the names or types of fields, so Lockwatch needs those of {className} once.',
      'Kryo 不保存字段名和类型，因此需要提供一次 {className} 的字段。',
    ],
    label: ['Fields', '字段'],
    hint: [
      'Paste them from the class and its superclasses. They are checked against a real message.',
      '请从该类及其父类中粘贴。Lockwatch 会用真实消息校验。',
    ],
    unsupported: ['“{line}” cannot be written. The types are: {types}.', '无法写入“{line}”。支持的类型：{types}。'],
    submit: ['Use {count, plural, one {this field} other {these # fields}}', '使用这 {count} 个字段'],
  },
  warnings: {
    noWorker: [
      'No worker is connected. The message will wait, past its due time, until one is.',
      '当前没有 Worker。消息到期后会一直等待，直到有 Worker 连接。',
    ],
    paused: [
      'This queue is paused. The message will not run until it is resumed.',
      '该队列已暂停。恢复之前，消息不会被处理。',
    ],
    noMover: [
      'Nothing will move this message when it is due, because no client has the delayed queue open.',
      '没有任何客户端打开该延时队列，消息到期后不会被投递。',
    ],
  },
  remedies: {
    showFailures: ['See the failures', '查看失败原因'],
    startMoving: ['Let Lockwatch move due messages', '由 Lockwatch 代为投递到期消息'],
    unmoved: [
      'No client has this delayed queue open, so its messages will not be delivered when they are due.',
      '没有任何客户端打开该延时队列，其中的消息到期后不会被投递。',
    ],
    stopMoving: ['Switch off', '关闭'],
    moving: [
      'Lockwatch moves this queue’s messages when they are due, for as long as it runs.',
      'Lockwatch 运行期间，会代为投递该队列的到期消息。',
    ],
    deliverOverdue: ['Deliver the overdue…', '投递逾期消息…'],
    showUnreadable: ['Show the message that blocks it', '查看造成阻塞的消息'],
  },
  histogram: {
    label: ['Due times', '到期时间分布'],
    bucket: ['{count, number} due from {from} to {to}', '{from} 至 {to} 到期 {count, number} 条'],
    tallest: ['Up to {count} a bar; click one to filter', '每柱最多 {count} 条，点击可筛选'],
  },
  dueRange: {
    title: ['Filter by due time', '按到期时间筛选'],
    from: ['From', '从'],
    to: ['To', '到'],
    apply: ['Filter', '筛选'],
    skipped: ['The clocks skip that time.', '夏令时切换会跳过该时间。'],
  },
} satisfies Pairs;
