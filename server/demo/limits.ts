/** With these the demo stops growing, however long it is left. */
export const DEMO_RETENTION = { days: 1, rows: 10_000 };
export const KEPT_JOBS = { removeOnComplete: 100, removeOnFail: 100 };
export const KEPT_EVENTS = { events: { maxLen: 1000 } };
