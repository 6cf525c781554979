import type { ReactNode } from 'react';
import { ReportDialog } from '../ui/dialog';
import { OperationProgress } from './operation-progress';

export function OperationDialog({ id, title, onClose }: { id: string; title: string; onClose(): void }): ReactNode {
  return (
    <ReportDialog title={title} onClose={onClose}>
      <OperationProgress id={id} />
    </ReportDialog>
  );
}
