import { MAX_PAYLOAD_BYTES } from '@/lib/limits';
import type { PayloadShape } from '@/lib/schemas/payloads';
import { Refusal } from '../refusal';
import { invalidPayload, type Known, MAX_DECODED_BYTES, type Template, unwritable } from './codec';
import { changesIn, kindOf } from './edits';
import { FORMATS, type Format, type Recognised, recognise } from './recognise';

export type { Known } from './codec';

const OVERSIZE_PREVIEW_BYTES = 4096;

export interface Decoded {
  codec: string;
  text: string;
  /** Whether these bytes prove which codec the consumer uses. */
  certain: boolean;
}

/** Never throws: what no codec reads comes back as hex. */
export function decode(bytes: Buffer, known: Known = {}): Decoded {
  const found = recognise(bytes, known);
  if (found) return { codec: found.name, text: found.reading.text, certain: found.reading.certain };
  const oversize = bytes.length > MAX_DECODED_BYTES;
  const text = oversize ? `${bytes.toString('hex', 0, OVERSIZE_PREVIEW_BYTES)}…` : bytes.toString('hex');
  return { codec: 'hex', text, certain: false };
}

/** What a form needs in order to write a payload like this one. Never throws. */
export function shapeOf(sample: Buffer, known: Known = {}): PayloadShape {
  const found = recognise(sample, known);
  const template = templateOf(found);
  const shape = { codec: found?.name ?? 'hex', className: null, fields: [], problem: null };
  if (template.form !== 'object') return { ...shape, ...template };
  const fields = template.fields.map(({ name, type, nullable, value }) => ({
    name,
    type: type ? kindOf(type) : ('fixed' as const),
    nullable,
    value,
  }));
  return { ...shape, form: 'object', className: template.className, fields };
}

/** A Java String in that codec, or for `json` the text itself. */
export function encodeText(codec: string, text: string): Buffer {
  const format = FORMATS.get(codec);
  if (!format?.codec.writeText) throw new Refusal(422, 'unknown-codec', `The codec "${codec}" cannot be written.`);
  checkSize(text.length);
  return finished(format, format.codec.writeText(text));
}

/** Writes payloads in the sample's codec. For an object, the text is JSON with the fields that are to differ. */
export function writerLike(sample: Buffer, known: Known = {}): (text: string) => Buffer {
  const found = recognise(sample, known);
  if (!found) throw new Refusal(422, 'unknown-codec', 'The sample is in no known codec.');
  const template = templateOf(found);
  if (template.form === 'text' || template.form === 'json') return (text) => encodeText(found.name, text);
  if (template.form !== 'object')
    throw invalidPayload(`A payload like the sample cannot be written. ${template.problem}`);

  return (text) => finished(found, template.write(changesIn(text, template)));
}

function templateOf(found: Recognised | undefined): Template {
  if (!found) return unwritable(null, 'It is in no known codec.');
  const template = found.reading.template();
  if (template.form !== 'object' || template.write(new Map()).equals(found.inner)) return template;
  return unwritable(template.className, 'Written back unchanged, it would not have the same bytes.');
}

function finished({ wrapper }: Format, inner: Buffer): Buffer {
  checkSize(inner.length);
  if (wrapper && inner.length === 0) throw invalidPayload('A compressed payload cannot be empty.');
  return wrapper ? wrapper.wrap(inner) : inner;
}

function checkSize(length: number): void {
  if (length > MAX_PAYLOAD_BYTES) throw invalidPayload(`The payload is larger than ${MAX_PAYLOAD_BYTES} bytes.`);
}
