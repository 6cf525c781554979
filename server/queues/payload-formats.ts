import { hash, randomUUID } from 'node:crypto';
import type { PayloadField, PayloadShape } from '@/lib/schemas/payloads';
import type { FieldListRequest, Template } from '@/lib/schemas/templates';
import type { AuditLog, Intent } from '../audit/audit-log';
import type { Actor } from '../auth/actor';
import type { Changes } from '../changes';
import { decode, type Known, shapeOf } from '../codecs';
import { MASKED, type Mask, NO_MASK } from '../masking/mask';
import { Refusal } from '../refusal';
import { logFailure } from '../repeat';
import type { StoredMessage } from '../sources/queue-source';
import type { Store } from '../store/store';
import { KnownFormats, MAX_TEMPLATES } from './known-formats';
import { payloadWriter, type Writing } from './payload-writer';
import type { TrackedQueue } from './queue-index';

const MAX_SAMPLE_BYTES = 64 * 1024;
const SAMPLE_EVERY_MS = 5000;

/** A queue's codec is recorded nowhere, so it is learned from the messages seen, remembered, and never guessed. */
export class PayloadFormats {
  private readonly known: KnownFormats;
  private readonly sampled = new Map<string, { activity: number; at: number }>();

  constructor(
    store: Store,
    private readonly audit: AuditLog,
    changes: Changes,
    /** What the config hides from all but admins. */
    readonly mask: Mask,
  ) {
    this.known = new KnownFormats(store, changes);
  }

  load(): Promise<void> {
    return this.known.load();
  }

  decode(queue: TrackedQueue, bytes: Buffer, mask = NO_MASK): { codec: string; text: string } {
    const { codec } = queue.handle;
    return codec
      ? { codec, text: mask.apply(bytes.toString()) }
      : decodeMasked(bytes, this.known.hintsFor(queue.id), mask);
  }

  /** For a payload that has left its queue. */
  decodeAlone(bytes: Buffer, mask: Mask): string {
    return decodeMasked(bytes, { fieldLists: this.known.fieldLists }, mask).text;
  }

  shapeOf(queue: TrackedQueue, bytes: Buffer, truncated = false, mask = NO_MASK): PayloadShape {
    const shape: PayloadShape = queue.handle.codec
      ? { codec: 'json', form: 'json', className: null, fields: [], problem: null }
      : shapeOf(bytes, this.known.hintsFor(queue.id));
    if (truncated) return { ...shape, form: 'unwritable', fields: [], problem: 'It is too large to edit here.' };
    return { ...shape, fields: maskedFields(shape.fields, mask) };
  }

  encode(queue: TrackedQueue, text: string, writing: Writing): Buffer {
    return this.encoderFor(queue, writing)(text);
  }

  encoderFor(queue: TrackedQueue, writing: Writing): (text: string) => Buffer {
    return payloadWriter(queue, writing, this.known, this.mask);
  }

  maskFor({ role }: Actor): Mask {
    return role === 'admin' ? NO_MASK : this.mask;
  }

  /** Looks at the head of each queue that has changed, since a message may be there only briefly. */
  async sample(queues: readonly TrackedQueue[]): Promise<void> {
    const now = Date.now();
    for (const queue of queues.filter(({ handle }) => !handle.codec)) {
      const { id, reading, handle, source } = queue;
      const last = this.sampled.get(id);
      const state = reading.counts.delayed ? 'delayed' : reading.counts.waiting && 'waiting';
      const rested = !last || !this.known.templatesOf(id).length || now - last.at > SAMPLE_EVERY_MS;
      if (!state || !rested || last?.activity === reading.activity || source.isDown(reading.key)) continue;
      this.sampled.set(id, { activity: reading.activity, at: now });
      await handle
        .page({ state }, { offset: 0, limit: 5 })
        .then(({ messages }) => this.learn(queue, messages), logFailure);
    }
  }

  /** Keeps one sample of each class. Bytes that several codecs could have written prove nothing, except plain JSON. */
  learn(queue: TrackedQueue, messages: readonly StoredMessage[]): void {
    if (queue.handle.codec) return;
    for (const { payload, error } of messages.slice(0, 20)) {
      if (error || payload.length > MAX_SAMPLE_BYTES) continue;
      const { codec, certain } = decode(payload, { fieldLists: this.known.fieldLists });
      if (codec === 'hex' || (!certain && codec !== 'json')) continue;
      const { className, form } = this.shapeOf(queue, payload);
      const id = hash('sha256', JSON.stringify([queue.id, codec, className])).slice(0, 24);
      const earlier = this.known.templatesOf(queue.id).find((each) => each.id === id);
      const improves = earlier && form !== 'unwritable' && this.shapeOf(queue, earlier.sample).form === 'unwritable';
      if (improves || (!earlier && this.known.templatesOf(queue.id).length < MAX_TEMPLATES)) {
        this.known.keep({ id, queue: queue.id, name: null, codec, className, sample: payload }).catch(logFailure);
      }
    }
  }

  templates(queue: TrackedQueue, mask = NO_MASK): Template[] {
    return this.known.templatesOf(queue.id).map(({ id, name, sample }) => ({
      id,
      name,
      text: this.decode(queue, sample, mask).text,
      shape: this.shapeOf(queue, sample, false, mask),
    }));
  }

  saveTemplate(queue: TrackedQueue, name: string, { payload, size }: StoredMessage, actor: Actor): Promise<void> {
    return this.audit.perform(intentOf(queue, actor, { saved: name }), 'done', async () => {
      if (size > MAX_SAMPLE_BYTES)
        throw new Refusal(413, 'too-large', `A template can have at most ${MAX_SAMPLE_BYTES} bytes.`);
      if (this.known.templatesOf(queue.id).length >= MAX_TEMPLATES)
        throw new Refusal(422, 'too-many', `A queue can have at most ${MAX_TEMPLATES} templates.`);
      const { codec, className } = this.shapeOf(queue, payload);
      await this.known.keep({ id: randomUUID(), queue: queue.id, name, codec, className, sample: payload });
    });
  }

  async removeTemplate(queue: TrackedQueue, id: string, actor: Actor): Promise<void> {
    const template = this.known.template(queue.id, id);
    const { name, codec, className } = template;
    const intent = intentOf(queue, actor, { removed: { name, codec, className } });
    await this.audit.perform(intent, 'done', () => this.known.remove(template));
  }

  /** Refused unless the list reads a message of that class exactly. */
  async setFieldList(queue: TrackedQueue, { className, fields }: FieldListRequest, actor: Actor): Promise<void> {
    const sample = this.known.templatesOf(queue.id).find((each) => each.className === className)?.sample;
    if (!sample)
      throw new Refusal(404, 'not-found', `No message of the class ${className} has been seen in this queue.`);
    const { form, problem } = shapeOf(sample, { fieldLists: { [className]: fields } });
    if (form !== 'object') throw new Refusal(422, 'invalid-input', problem ?? 'These fields do not fit the message.');

    await this.audit.perform(intentOf(queue, actor, { className, fields }), 'done', async () => {
      if (this.maskFor(actor).hidesAnything)
        throw new Refusal(403, 'forbidden', "Fields are masked by name, so only an admin may name a class's fields.");
      await this.known.keepFieldList(className, fields);
    });
  }
}

export function maskedFields(fields: readonly PayloadField[], mask: Mask): PayloadField[] {
  return fields.map((field) =>
    mask.hides(field.name)
      ? { ...field, type: 'fixed', value: MASKED }
      : { ...field, value: field.value && mask.apply(field.value) },
  );
}

function intentOf({ reading }: TrackedQueue, actor: Actor, details: object): Intent {
  return { actor, action: 'queue.template', target: reading.name, details };
}

function decodeMasked(bytes: Buffer, known: Known, mask: Mask): { codec: string; text: string } {
  const { codec, text } = decode(bytes, known);
  if (!mask.hidesAnything) return { codec, text };
  // Where the fields have no names, any part may be a hidden one.
  const { form } = shapeOf(bytes, known);
  return { codec, text: form === 'needs-field-list' || form === 'unwritable' ? MASKED : mask.apply(text) };
}
