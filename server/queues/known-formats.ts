import type { FieldList } from '@/lib/schemas/payloads';
import type { Changes } from '../changes';
import type { Known } from '../codecs';
import { Refusal } from '../refusal';
import type { Store } from '../store/store';
import type { Tables } from '../store/tables';

export type StoredTemplate = Omit<Tables['payloadTemplates'], 'sample'> & { sample: Buffer };

export const MAX_TEMPLATES = 50;

/** Each queue's sample payloads and each Java class's fields, in memory and in the store. */
export class KnownFormats {
  readonly fieldLists: Record<string, FieldList> = Object.create(null);
  private readonly byQueue = new Map<string, StoredTemplate[]>();

  constructor(
    private readonly store: Store,
    private readonly changes: Changes,
  ) {}

  async load(): Promise<void> {
    for (const row of await this.store.selectFrom('payloadTemplates').selectAll().execute())
      this.note({ ...row, sample: Buffer.from(row.sample, 'base64') });
    for (const { className, fields } of await this.store.selectFrom('fieldLists').selectAll().execute())
      this.fieldLists[className] = JSON.parse(fields);
  }

  hintsFor(queueId: string): Known {
    return { codec: this.templatesOf(queueId).at(-1)?.codec, fieldLists: this.fieldLists };
  }

  templatesOf(queueId: string): readonly StoredTemplate[] {
    return this.byQueue.get(queueId) ?? [];
  }

  template(queueId: string, id: string): StoredTemplate {
    const template = this.templatesOf(queueId).find((each) => each.id === id);
    if (!template) throw new Refusal(404, 'not-found', 'This queue has no such template.');
    return template;
  }

  async keep(template: StoredTemplate): Promise<void> {
    this.note(template);
    this.changes.announce('queues');
    const sample = template.sample.toString('base64');
    await this.store
      .insertInto('payloadTemplates')
      .values({ ...template, sample })
      .onConflict((conflict) => conflict.column('id').doUpdateSet({ sample }))
      .execute();
  }

  async remove(template: StoredTemplate): Promise<void> {
    await this.store.deleteFrom('payloadTemplates').where('id', '=', template.id).execute();
    this.byQueue.set(template.queue, this.othersThan(template));
    this.changes.announce('queues');
  }

  async keepFieldList(className: string, fields: FieldList): Promise<void> {
    const stored = { fields: JSON.stringify(fields) };
    await this.store
      .insertInto('fieldLists')
      .values({ className, ...stored })
      .onConflict((conflict) => conflict.column('className').doUpdateSet(stored))
      .execute();
    this.fieldLists[className] = fields;
    this.changes.announce('queues');
  }

  private note(template: StoredTemplate): void {
    this.byQueue.set(template.queue, [...this.othersThan(template), template]);
  }

  private othersThan({ queue, id }: StoredTemplate): StoredTemplate[] {
    return this.templatesOf(queue).filter((each) => each.id !== id);
  }
}
