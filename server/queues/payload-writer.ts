import { LRUCache } from 'lru-cache';
import { MAX_PAYLOAD_BYTES } from '@/lib/limits';
import { decode, encodeText, writerLike } from '../codecs';
import { invalidPayload } from '../codecs/codec';
import { jsonProblem } from '../codecs/json-text';
import { MASKED, type Mask } from '../masking/mask';
import { Refusal } from '../refusal';
import { type KnownFormats, MAX_TEMPLATES, type StoredTemplate } from './known-formats';
import type { TrackedQueue } from './queue-index';

/** What the writer has said of a payload's form. */
export interface Writing {
  codec?: string;
  template?: string;
  /** The bytes of a message to write it like. */
  like?: Buffer;
}

/** Turns text into bytes that the queue's consumer can read. Reading a sample costs more than writing one like it. */
export function payloadWriter(
  queue: TrackedQueue,
  writing: Writing,
  known: KnownFormats,
  mask: Mask,
): (text: string) => Buffer {
  const writers = new LRUCache<Buffer, (text: string) => Buffer>({
    max: MAX_TEMPLATES,
    memoMethod: (sample) => writerLike(sample, known.hintsFor(queue.id)),
  });
  const textOf = (sample: Buffer): string =>
    queue.handle.codec ? sample.toString() : decode(sample, known.hintsFor(queue.id)).text;

  return (text) => {
    if (Buffer.byteLength(text) > MAX_PAYLOAD_BYTES)
      throw new Refusal(413, 'too-large', `payload: must be at most ${MAX_PAYLOAD_BYTES} bytes.`);
    if (/\p{Surrogate}/u.test(text))
      throw invalidPayload('payload: has half of a surrogate pair, which UTF-8 cannot carry.');

    const { like, template, codec } = writing;
    const chosen = like ?? (template ? known.template(queue.id, template).sample : undefined);
    const sample = chosen ?? fittingTemplate(known.templatesOf(queue.id), text, codec)?.sample;
    // A sample that the writer did not choose is some other message, whose hidden values are not meant.
    const unmasked = mask.restore(text, chosen && text.includes(MASKED) ? textOf(chosen) : undefined);
    try {
      if (queue.handle.codec) return jsonBytes(unmasked, codec);
      if (sample) return writers.memo(sample)(unmasked);
    } catch (error) {
      // A parser quotes the text around a mistake.
      if (unmasked === text || !jsonProblem(unmasked)) throw error;
      throw invalidPayload(`payload: is not JSON. ${jsonProblem(text) ?? ''}`);
    }
    if (codec) return encodeText(codec, unmasked);
    throw new Refusal(
      422,
      'codec-unknown',
      'codec: no message of this queue has shown its codec yet, so say which its consumer uses.',
    );
  };
}

function fittingTemplate(all: readonly StoredTemplate[], text: string, codec?: string): StoredTemplate | undefined {
  const seen = all.filter((each) => each.name === null && (!codec || each.codec === codec));
  if (seen.length < 2) return seen[0];
  const className = /"@class"\s*:\s*"([^"]+)"/.exec(text)?.[1] ?? (/^\s*\{/.test(text) ? undefined : null);
  const [fitting, ...others] = seen.filter((each) => each.className === className);
  if (fitting && !others.length) return fitting;
  const kinds = seen.map((each) => `${each.className ?? 'text'} in ${each.codec}`).join(', ');
  throw new Refusal(
    422,
    'choose-template',
    `This queue has held several kinds of message (${kinds}). Give "@class", a codec or a template.`,
  );
}

function jsonBytes(text: string, codec = 'json'): Buffer {
  if (codec !== 'json') throw new Refusal(422, 'unknown-codec', 'codec: this queue takes only json.');
  const problem = jsonProblem(text);
  if (problem) throw invalidPayload(`payload: this queue's workers can only read JSON. ${problem}`);
  return Buffer.from(text);
}
