import { Eye, ListChecks, Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { useFormatter, useTranslations } from 'use-intl';
import { decodeNodeData, hexOf, type NodeEncoding } from '@/lib/node-rules';
import type { AclEntry, NodeData, NodeDetail, NodeStat } from '@/lib/schemas/nodes';
import { useHasRole } from '../data/use-api';
import { useSizeText } from '../queues/use-size-text';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { CodeBlock } from '../ui/code-block';
import { Facts } from '../ui/facts';
import { Choice } from '../ui/fields';
import { ErrorNotice, Notice } from '../ui/notice';
import { Skeleton } from '../ui/page';
import { Section, SidePanel } from '../ui/side-panel';
import { Time } from '../ui/time';
import { CreateDialog } from './create-dialog';
import { DeleteNodeDialog } from './delete-node-dialog';
import { EditDialog } from './edit-dialog';
import { NodeBadges } from './node-badges';
import type { Staging } from './step-dialog';
import { useNodeApi, useNodeSnapshot } from './use-node-api';

const HEX_BYTES_SHOWN = 16_384;

interface NodePanelProps {
  source: string;
  path: string;
  staging: Staging;
  onWatch(): void;
  onChoose(path: string | null): void;
}

/** Each holds what was on screen when it opened. */
type OpenDialog = { type: 'create' } | { type: 'edit'; seen: NodeData } | { type: 'delete'; revision: string };

export function NodePanel({ source, path, staging, onWatch, onChoose }: NodePanelProps): ReactNode {
  const t = useTranslations('nodes');
  const isAdmin = useHasRole('admin');
  const [dialog, setDialog] = useState<OpenDialog | null>(null);
  const { data: last, error } = useNodeApi<NodeDetail>(source, 'node', { path });
  const gone = error?.status === 404;
  const node = gone ? undefined : last;
  const revision = node?.revision;
  const readable = isAdmin && revision && node.unlisted !== 'unreadable';
  const content = useNodeSnapshot<NodeData>(source, readable ? 'data' : null, { path }, revision);
  const seen = content.data;
  const shared = { source, staging, onClose: () => setDialog(null) };

  const actions = isAdmin && revision && !node.obstacle && (
    <>
      {!node.stat?.ephemeralOwner && (
        <Button icon={Plus} onClick={() => setDialog({ type: 'create' })}>
          {t('addChild')}
        </Button>
      )}
      <Button icon={Pencil} disabled={!seen} onClick={() => seen && setDialog({ type: 'edit', seen })}>
        {t('edit.open')}
      </Button>
      {path !== '/' && (
        <Button icon={Trash2} className="text-bad" onClick={() => setDialog({ type: 'delete', revision })}>
          {t('delete.open')}
        </Button>
      )}
      {staging.count > 0 && (
        <Button
          icon={ListChecks}
          onClick={() => staging.add({ step: { type: 'check', path, revision }, warnings: [] })}
        >
          {t('transaction.addCheck')}
        </Button>
      )}
    </>
  );

  return (
    <SidePanel title={path} footer={actions} onClose={() => onChoose(null)}>
      <div className="-mb-1 flex flex-wrap items-center gap-1.5">
        {node?.stat && !node.stat.ephemeralOwner && <Badge>{t('persistent')}</Badge>}
        {node && <NodeBadges node={node} />}
        {node?.obstacle && <Badge>{t(`obstacles.${node.obstacle}`)}</Badge>}
        <Button icon={Eye} className="ml-auto" onClick={onWatch}>
          {t('feed.start')}
        </Button>
      </div>
      {gone ? <Notice>{t('gone')}</Notice> : <ErrorNotice error={error} />}
      {!node && !error && <Skeleton rows={6} />}
      {node?.ownSession && <Notice tone="accent">{t('ownEphemeralHint')}</Notice>}
      {node?.unlisted && <Notice tone="warn">{t(`unlistedHints.${node.unlisted}`)}</Notice>}
      {node && !isAdmin && <p className="text-soft">{t('dataForAdmins')}</p>}
      {readable && (seen ? <DataSection content={seen} /> : <ErrorNotice error={content.error} />)}
      {node?.stat && <StatSection stat={node.stat} />}
      {node && <AclSection acl={node.acl} />}
      {dialog?.type === 'create' && <CreateDialog {...shared} parent={path} onCreated={onChoose} />}
      {dialog?.type === 'edit' && <EditDialog {...shared} path={path} opened={dialog.seen} current={seen} />}
      {dialog?.type === 'delete' && (
        <DeleteNodeDialog {...shared} path={path} revision={dialog.revision} onDeleted={() => onChoose(null)} />
      )}
    </SidePanel>
  );
}

function DataSection({ content: { data, encoding } }: { content: NodeData }): ReactNode {
  const t = useTranslations('nodes');
  const [wanted, setWanted] = useState<NodeEncoding>('text');
  const bytes = useMemo(() => decodeNodeData(data, encoding) ?? new Uint8Array(), [data, encoding]);
  const asText = encoding === 'text' && wanted === 'text';
  const options = (['text', 'hex'] as const).map((each) => [each, t(`encodings.${each}`)] as const);
  const choice =
    encoding === 'text' ? (
      <Choice label={t('shownAs')} value={wanted} options={options} onChange={setWanted} />
    ) : (
      t('notText')
    );
  return (
    <Section title={t('data')} aside={data && choice}>
      {data ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
        <div tabIndex={0} className="max-h-72 overflow-y-auto">
          <CodeBlock text={asText ? data : hexOf(bytes.subarray(0, HEX_BYTES_SHOWN), ' ')} />
        </div>
      ) : (
        <p className="text-soft">{t('noData')}</p>
      )}
      {!asText && bytes.length > HEX_BYTES_SHOWN && (
        <p className="text-xs text-soft">{t('firstBytes', { count: HEX_BYTES_SHOWN })}</p>
      )}
    </Section>
  );
}

function StatSection({ stat }: { stat: NodeStat }): ReactNode {
  const t = useTranslations('nodes');
  const [format, sizeText] = [useFormatter(), useSizeText()];
  const exact = (value: string | null): ReactNode => value && <span className="font-mono">{value}</span>;
  return (
    <Section title={t('stat.title')}>
      <Facts
        facts={[
          [t('stat.created'), stat.createdAt && <Time key="created" at={stat.createdAt} />],
          [t('modified'), stat.modifiedAt && <Time key="modified" at={stat.modifiedAt} />],
          [t('stat.session'), exact(stat.ephemeralOwner)],
          [t('stat.size'), sizeText(stat.dataLength)],
          [t('children'), format.number(stat.numChildren)],
          [t('stat.version'), stat.version],
          [t('stat.cversion'), stat.cversion],
          [t('stat.aversion'), stat.aversion],
          ['czxid', exact(stat.czxid)],
          ['mzxid', exact(stat.mzxid)],
          ['pzxid', exact(stat.pzxid)],
        ]}
      />
    </Section>
  );
}

function AclSection({ acl }: { acl: AclEntry[] | null }): ReactNode {
  const t = useTranslations('nodes.acl');
  return (
    <Section title={t('title')}>
      {!acl && <p className="text-soft">{t('unreadable')}</p>}
      {acl?.map(({ scheme, id, permissions }) => (
        <div key={`${scheme}:${id}:${permissions}`} className="flex flex-col gap-1">
          <span className="font-mono wrap-anywhere">{`${scheme}:${id}`}</span>
          <span className="flex flex-wrap gap-1">
            {(['r', 'w', 'c', 'd', 'a'] as const)
              .filter((letter) => permissions.includes(letter))
              .map((letter) => (
                <Badge key={letter}>{t(`rights.${letter}`)}</Badge>
              ))}
          </span>
        </div>
      ))}
    </Section>
  );
}
