// The data that the report's script draws. It is plain JSON.
import type { AdviceView } from './advice-view.ts';
import type { Place } from './heading.ts';
import type { IncidentsView } from './incident-view.ts';
import type { ReplayView } from './replay-view.ts';

export interface ReportData {
  banner?: string;
  /** The places that were asked, where the tables do not name them all. */
  places?: readonly Place[];
  replay?: ReplayView;
  advice?: AdviceView;
  incidents?: IncidentsView;
}

export type Report = ReportData & { writtenAtMs: number };
