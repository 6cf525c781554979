import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { expect, test, vi } from 'vitest';
import { MAX_EXPANDED_BYTES, MAX_IMPORT_ROWS } from '@/lib/import-limits';
import { importQuery } from '@/lib/schemas/imports';
import { instantsAt, wallClockAt } from '@/lib/wall-clock';
import { DueTimes } from '@/server/imports/due-times';
import { readFile } from '@/server/imports/read-file';
import { Refusal } from '@/server/refusal';
import { workbook } from '../support/workbook';

vi.setConfig({ testTimeout: 60_000 });

const NINE = Date.parse('2031-01-03T09:00+08:00');
const HOUR_MS = 3_600_000;
const read = (file, query = {}, fields = []) =>
  readFile(Buffer.from(file), importQuery.parse({ timeZone: 'Asia/Shanghai', ...query }), {
    fields,
    encode: Buffer.from,
  });
const messagesOf = async (file, query = {}) => {
  const { rows, errors } = await read(file, query);
  expect(errors).toEqual([]);
  return rows.map(({ dueAt, text, fingerprint }) => ({ dueAt, text, fingerprint }));
};

test.each([
  '2031/1/3 9:00',
  '2031年1月3日 09:00',
  '2031年1月3日 星期五 上午9点',
  '２０３１－０１－０３　０９：００',
  '2031.01.03 09:00:00.000',
  '2031-01-03T01:00:00Z',
  '2031-01-02 20:00 UTC-5',
  '2031-01-03T06:30+0530',
  'Friday, January 3rd, 2031 at 9 a.m.',
  'Fri Jan 03 2031 09:00:00 GMT+0800 (China Standard Time)',
  '3-Jan-31 9:00 AM',
  '20310103090000',
  '47851.375',
  String(NINE),
  String(NINE / 1000),
])('%s is nine in Shanghai', (text) => {
  expect(new DueTimes({ timeZone: 'Asia/Shanghai' }).read(text)).toBe(NINE);
});

test.each([
  ['2031-01-03 12:00 AM', {}, NINE - 9 * HOUR_MS],
  ['2031/1/3 下午 3:00', {}, NINE + 6 * HOUR_MS],
  ['13/01/2031 9:00', {}, NINE + 240 * HOUR_MS],
  ['03/01/2031 9:00', { dateOrder: 'dmy' }, NINE],
  ['1/3/31 9:00', { dateOrder: 'mdy' }, NINE],
  ['31/1/3 9:00', {}, 'unreadable-time'],
  ['31/01/03 9:00', {}, 'ambiguous-date'],
  ['01/02/2031 9:00', {}, 'ambiguous-date'],
  ['13/01/2031 9:00', { dateOrder: 'mdy' }, 'unreadable-time'],
  ['2031-02-29 9:00', {}, 'unreadable-time'],
  ['2031-01-03 9:00 CST', {}, 'unreadable-time'],
  ['2031-01-03 9:00', { timeZone: undefined }, 'no-zone'],
  ['2031-03-30 02:30', { timeZone: 'Europe/Berlin' }, 'skipped-time'],
  ['2031-10-26 02:30', { timeZone: 'Europe/Berlin' }, 'repeated-time'],
])('%s with %o gives %s', (text, options, expected) => {
  expect(new DueTimes({ timeZone: 'Asia/Shanghai', ...options }).read(text)).toBe(expected);
});

test('any local time reads back as its instant, unless the clocks show it twice', () => {
  const zones = fc.constantFrom('Europe/Berlin', 'America/Santiago', 'Australia/Lord_Howe', 'Asia/Kathmandu');
  const nearChanges = fc.constantFrom('03-29', '04-05', '09-06', '10-04', '10-25');
  fc.assert(
    fc.property(zones, nearChanges, fc.nat(200), (timeZone, day, quarters) => {
      const instant = Date.parse(`2031-${day}T00:00Z`) + quarters * 900_000;
      const text = wallClockAt(instant, timeZone);
      expect(new DueTimes({ timeZone }).read(text)).toBe(
        instantsAt(text, timeZone).length > 1 ? 'repeated-time' : instant,
      );
    }),
  );
});

test('any cells come back unchanged, from every separator and from a workbook', async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'07.,;|\t\n"<& a中') }).map((text) => text.trim());
  const table = fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(table, fc.constantFrom(',', ';', '\t', 'xlsx'), async (cells, delimiter) => {
      const rows = [['a', 'due', 'b'], ...cells.map(([a, b]) => [a, '2031-01-03 09:00', b])];
      const messages = await messagesOf(delimiter === 'xlsx' ? workbook(rows) : stringify(rows, { delimiter }));
      expect(messages.map(({ text }) => JSON.parse(text))).toEqual(cells.map(([a, b]) => ({ a, b })));
    }),
  );
});

test('a damaged file is read or refused, and nothing else', async () => {
  const samples = [
    workbook([
      ['due', 'a'],
      [{ stored: '47851.375', format: 1 }, 'x'],
    ]),
    Buffer.from('due,a\n2031-01-03 09:00,"x"\n'),
  ];
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...samples), fc.nat(), fc.nat(255), async (sample, at, byte) => {
      const file = Buffer.from(sample);
      file[at % file.length] = byte;
      const result = await read(file).catch((error) => error);
      expect(result instanceof Refusal || result.rows.length + result.errors.length > 0, String(result)).toBe(true);
    }),
  );
});

const CLEAN = 'due at,id,price,code,note\n2031-01-03 09:00,1097757933673955329,1.10,007,你好\n';
const HEADER = ['due at', 'id', 'price', 'code', 'note'];
const stored = (days) => [
  { stored: days, format: 1 },
  '1097757933673955329',
  { stored: '1.1000000000000001', format: 3 },
  { stored: '7', format: 2 },
  '你好',
];

test.each([
  ['a mark and a sep line', `\ufeffsep=;\r\n${CLEAN.replaceAll(',', ';')}`],
  [
    'a title, empty rows and an empty column',
    `Plan, January\n\n${CLEAN.replace(/^(?=.)/gm, ',').replace('\n', '\n,,,\n')}\n\n`,
  ],
  ['spaces and another header', CLEAN.replace('due at', ' Send_Time ').replaceAll(',', ' , ')],
  ['a Chinese header and a guarded number', CLEAN.replace('due at', '发送时间（北京）').replace('007', '="007"')],
  ['date and time apart', CLEAN.replace('due at', 'date,time').replace(' 09', ',09')],
  ['a workbook', workbook([['Plan'], [], HEADER, stored('47851.374999999993')])],
  ['a workbook with a cover sheet', workbook([HEADER, stored('47851.375')], { cover: 'Exported on Monday' })],
  ['a workbook that counts from 1904', workbook([HEADER, stored('46389.375')], { date1904: true })],
])('%s gives the same message as a clean file', async (_name, file) => {
  const clean = await messagesOf(CLEAN);
  expect(clean).toMatchObject([
    { dueAt: NINE, text: '{"id":"1097757933673955329","price":"1.10","code":"007","note":"你好"}' },
  ]);
  expect(await messagesOf(file)).toEqual(clean);
});

test.each([
  ['2031-01-03', '9 AM', NINE],
  ['2031-01-03', '9.00', NINE],
  ['2031-01-03', '早上9点', NINE],
  ['2031-01-03', '０９：００', NINE],
  ['2031-01-03 00:00:00', '09:00', NINE],
  ['47851', '09:00', NINE],
  ['2031-01-03 09:00', '10:00', NINE],
  [String(NINE), '30', NINE],
  ['2031-01-03', '0.25', 'unreadable-time'],
  ['2031-01-03', '0900', 'unreadable-time'],
])('the date %s beside the time %s is never taken for midnight', async (date, time, expected) => {
  const { rows, errors } = await read(`due date,time\n${date},${time}`);
  expect(rows[0]?.dueAt ?? errors[0].code).toBe(expected);
});

test('a number may be typed in full-width digits', async () => {
  expect(await messagesOf('due,n\n2031-01-03,－１２．５０', { numbers: 'n' })).toMatchObject([
    { text: '{"n":-12.50}' },
  ]);
});

test("a workbook's numbers gain no digit and lose none", async () => {
  const cells = [
    { stored: '48211.0' },
    { stored: '0.30000000000000004' },
    { stored: '-1.005', format: 3 },
    { stored: '1.23456789012E+11' },
  ];
  const [{ text }] = await messagesOf(
    workbook([
      ['due', ...'abcd'],
      ['2031-01-03', ...cells],
    ]),
  );
  expect(Object.values(JSON.parse(text))).toEqual(['48211', '0.3', '-1.005', '123456789012']);
});

test("columns take their names and types from the request, or from the queue's own fields", async () => {
  const query = { numbers: 'id,#3', ignore: 'code', name: 'Note', fields: 'id:orderId' };
  expect((await read(CLEAN, query)).rows).toMatchObject([
    { name: '你好', text: '{"orderId":1097757933673955329,"price":1.10}' },
  ]);
  const fields = [
    { name: 'templateId', type: 'integer' },
    { name: 'on', type: 'boolean' },
  ];
  expect((await read('due,Template ID,ON\n2031-01-03,5,TRUE', {}, fields)).rows[0].text).toBe(
    '{"templateId":5,"on":true}',
  );
});

test.each([
  ['Plan\n\ndue,id\n2031-01-03,"a\nb"\n\n2031-01-03,1.09776E+18', 6, 'rounded-number', '1.09776E+18'],
  [workbook([[], ['due', 'id'], ['2031-01-03', { stored: '1097757933673955300' }]]), 3, 'rounded-number', 'E+18'],
  ['due,id\n2031-01-03,#N/A', 2, 'formula-error', '#N/A'],
  ['due,note\n2031-01-03,one, two', 2, 'no-header', 'two'],
  ['due,id,id\n2031-01-03,1,2', 1, 'duplicate-header', 'id'],
  ['moment,id\n2031-01-03,1', 1, 'no-due-column', 'moment'],
  ['due,send time\n2031-01-03,2031-01-04', 1, 'several-due-columns', 'send time'],
  ['', 1, 'no-rows', 'header'],
])('error %# names its row and value', async (file, row, code, value) => {
  expect((await read(file)).errors).toMatchObject([{ row, code, message: expect.stringContaining(value) }]);
});

test('text in another encoding is refused until that is named', async () => {
  const file = Buffer.concat([Buffer.from('due,note\n2031-01-03,'), Buffer.from('c4e3bac3', 'hex')]);
  await expect(read(file)).rejects.toMatchObject({ code: 'wrong-encoding' });
  expect(await messagesOf(file, { encoding: 'gb18030' })).toMatchObject([{ text: '{"note":"你好"}' }]);
});

test('files past a limit are refused', async () => {
  const swollen = zipSync({ 'xl/workbook.xml': new Uint8Array(MAX_EXPANDED_BYTES + 1) }, { level: 1 });
  for (const file of [`due\n${'x\n'.repeat(MAX_IMPORT_ROWS + 1)}`, `due${',a'.repeat(100)}\n1`, swollen])
    await expect(read(file)).rejects.toMatchObject({ status: 413 });
});
