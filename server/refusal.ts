import type { ZodError } from 'zod';

export type RefusalStatus = 400 | 401 | 403 | 404 | 409 | 413 | 422 | 429 | 503;

/** An expected failure, with a message that is safe and useful to show. */
export class Refusal extends Error {
  constructor(
    readonly status: RefusalStatus,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function invalidInput({ issues }: ZodError, place = ''): Refusal {
  const causes = issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message));
  return new Refusal(400, 'invalid-input', place + causes.join('; '));
}

export function readOnlySource(): Refusal {
  return new Refusal(403, 'read-only', 'This source is read-only.');
}

export function unansweredWrite(server: string): Refusal {
  const message = `${server} did not answer, so this may or may not have happened. Look before you repeat it.`;
  return new Refusal(503, 'unknown', message);
}

export function isRefusal(error: unknown, code: string): error is Refusal {
  return error instanceof Refusal && error.code === code;
}

export function messageOf(error: unknown): string {
  // A host name with several addresses fails once for each, with no message of its own.
  if (error instanceof AggregateError && error.errors.length) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
