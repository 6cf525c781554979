import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { WRITABLE_CODECS } from '@/lib/codec-names';
import { payloadShape } from '@/lib/schemas/payloads';
import { decode, encodeText, shapeOf } from '@/server/codecs';
import { Refusal } from '@/server/refusal';
import { encodeLike, SAMPLES } from './codec-samples';

const bytes = (hex) => Buffer.from(hex.replaceAll(' ', ''), 'hex');
const listed = (...fields) => ({ fieldLists: { CardKit: fields.map(([type, name]) => ({ type, name })) } });
const known = listed(['String', 'templateId'], ['Long', 'id']);
const anyText = fc.oneof(
  fc.string({ minLength: 1 }),
  fc.string({ unit: 'binary', minLength: 1, maxLength: 300, size: 'max' }),
);
const long = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n });
const refusal = (code, cause) =>
  expect.objectContaining({ status: 422, code, message: expect.stringContaining(cause) });

test.each(WRITABLE_CODECS)('%s gives back the text that it wrote', (codec) => {
  const property = fc.property(anyText, (value) => {
    const text = codec.endsWith('json') ? JSON.stringify([value]) : value;
    expect(decode(encodeText(codec, text), { codec })).toMatchObject({ codec, text });
  });
  fc.assert(property, { numRuns: 60 });
});

describe.each(['river', 'jdk', 'kryo', 'jackson', 'zstd'])('an object in %s', (name) => {
  const sample = SAMPLES[name];

  test('holds the values that it was given, and accepts its own text back', () => {
    fc.assert(
      fc.property(fc.option(long), fc.option(anyText), (id, templateId) => {
        const written = encodeLike(sample, `{"id":${id},"templateId":${JSON.stringify(templateId)}}`, known);
        expect(shapeOf(written, known).fields).toEqual([
          { name: 'id', type: 'integer', nullable: true, value: id === null ? null : String(id) },
          { name: 'templateId', type: 'text', nullable: true, value: templateId },
        ]);
        expect(encodeLike(sample, decode(written, known).text, known)).toEqual(written);
      }),
    );
  });

  test('takes cells from a spreadsheet, and keeps the fields left out', () => {
    const values = (text) => shapeOf(encodeLike(sample, text, known), known).fields.map(({ value }) => value);
    expect(values('{"id":" 9007199254740993 "}')).toEqual(['9007199254740993', 'T1']);
    expect(values('{"templateId":9007199254740993.10}')).toEqual(['42', '9007199254740993.10']);
    expect(encodeLike(sample, '{}', known)).toEqual(sample);
  });

  test.each([
    ['{"idd":1}', 'no field "idd"'],
    ['{"@class":"Other"}', '"@class" must be CardKit'],
    ['{"id":9223372036854775808}', '"id" must be from'],
    ['{"id":"1.2E+17"}', '"id" must be a whole number'],
    ['{"id":""}', '"id" must be a whole number'],
    ['{"id":["java.lang.Integer",1]}', '"id" must be a whole number'],
    ['{"templateId":{}}', '"templateId" must be text'],
    ['{"id":1,"id":2}', 'not JSON'],
    ['['.repeat(100_000), 'not JSON'],
    ['42', 'must be a JSON object'],
  ])('refuses bad values, case %#', (text, cause) => {
    expect(() => encodeLike(sample, text, known)).toThrow(refusal('invalid-payload', cause));
  });
});

test('text that fits several codecs proves none', () => {
  expect(decode(Buffer.from('"hi"'))).toEqual({ codec: 'json', text: '"hi"', certain: false });
  expect(decode(Buffer.from('"hi"'), { codec: 'jackson' })).toEqual({ codec: 'jackson', text: 'hi', certain: false });
  expect(decode(Buffer.from('42'), { codec: 'string' })).toEqual({ codec: 'string', text: '42', certain: false });
  expect(decode(bytes('09 54'))).toEqual({ codec: 'kryo', text: '42', certain: false });
});

test('a remembered codec gives way to bytes that it cannot read', () => {
  expect(decode(SAMPLES.river, { codec: 'string' })).toMatchObject({ codec: 'river', certain: true });
  expect(decode(bytes('ff 00'), { codec: 'kryo' })).toEqual({ codec: 'hex', text: 'ff00', certain: false });
});

test('Kryo needs a field list that fits', () => {
  expect(decode(SAMPLES.kryo).text).toContain('{"@class":"CardKit","@guess":[42,"T1"]');
  expect(shapeOf(SAMPLES.kryo)).toMatchObject({ form: 'needs-field-list', className: 'CardKit' });
  expect(shapeOf(SAMPLES.kryo, listed(['Long', 'id']))).toMatchObject({
    form: 'needs-field-list',
    problem: expect.stringContaining('2 bytes are left over'),
  });
  // The mark before the Long would pass for the start of a string.
  expect(shapeOf(SAMPLES.kryo, listed(['String', 'id'])).form).toBe('needs-field-list');
});

test('a nested value is kept, and cannot be changed', () => {
  expect(shapeOf(SAMPLES.riverRich).fields).toContainEqual({
    name: 'numbers',
    type: 'fixed',
    nullable: true,
    value: '[1,2]',
  });
  expect(() => encodeLike(SAMPLES.riverRich, '{"numbers":[3]}')).toThrow(
    refusal('invalid-payload', '"numbers" cannot be changed'),
  );
});

test('what cannot be written is refused with its cause', () => {
  for (const codec of ['fst', 'hex', 'lz4+fst', 'constructor']) {
    expect(() => encodeText(codec, 'a')).toThrow(refusal('unknown-codec', codec));
  }
  expect(() => encodeText('json', '{a}')).toThrow(refusal('invalid-payload', 'not JSON'));
  expect(() => encodeText('string', '\ud83d')).toThrow(refusal('invalid-payload', 'surrogate'));
  expect(() => encodeText('kryo', '中'.repeat(400_000))).toThrow(refusal('invalid-payload', 'larger than'));
  expect(() => encodeLike(bytes('ff00'), 'a')).toThrow(refusal('unknown-codec', 'no known codec'));
});

describe('bounds', () => {
  const object = SAMPLES.river.subarray(0, -13).toString('hex');

  test.each([
    ['nested more than', `${object} ${'5c'.repeat(10_000)} 01 01`],
    ['more than 100000 values', `${object} 55 00030d40 5a ${'01'.repeat(200_001)}`],
    ['repeats too much', `${object} 3f 0000 ${'61'.repeat(65_536)} 53 c8 5a ${'39fe'.repeat(200)}`],
    ['a count exceeds', `${object} 55 7fffffff 5a`],
  ])('an object is given up when %s', (cause, hex) => {
    expect(shapeOf(bytes(hex))).toMatchObject({ className: 'CardKit', problem: expect.stringContaining(cause) });
    expect(decode(bytes(hex)).text).toContain('"@hex"');
  });

  test.each([
    ['LZ4 that claims 2 GB', '7fffffff 10 61'],
    ['Zstd that claims 2 GB', '00000001 28b52ffd a0 ffffff7f 090000 61'],
    ['Zstd that outgrows its size', `00000010 28b52ffd 00 58 ${'020010 61'.repeat(1000)} 030010 61`],
    ['Snappy with a negative length', '05 fc faffffff'],
  ])('%s is hex', (_, hex) => {
    expect(decode(bytes(hex)).codec).toBe('hex');
  });
});

test('arbitrary and damaged bytes are shown, and written or refused', () => {
  const seeds = [
    ...Object.values(SAMPLES),
    ...WRITABLE_CODECS.map((codec) => encodeText(codec, `"${'ab'.repeat(40)}"`)),
  ];
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.uint8Array({ maxLength: 2 })), {
    minLength: 1,
    maxLength: 3,
  });
  const seed = fc.oneof(fc.constantFrom(...seeds), fc.constantFrom(...Object.values(SAMPLES)));
  const damaged = fc.tuple(seed, edits).map(([sample, changes]) => {
    const result = [...sample];
    for (const [at, removed, added] of changes) result.splice(at % result.length, removed, ...added);
    return result;
  });
  const property = fc.property(fc.oneof(fc.uint8Array(), { arbitrary: damaged, weight: 5 }), (content) => {
    const payload = Buffer.from(content);
    const shape = payloadShape.parse(shapeOf(payload, known));
    expect(decode(payload, known).codec).toBe(shape.codec);
    const field = shape.fields.find(({ type }) => type === 'text');
    try {
      const written = encodeLike(payload, JSON.stringify(field ? { [field.name]: 'new' } : {}), known);
      if (field) expect(shapeOf(written, known).fields).toContainEqual({ ...field, value: 'new' });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  });
  fc.assert(property, { numRuns: 4000 });
}, 30_000);
