import { count, keyLabel, percent, plural } from '../../shared/base/text.ts';
import type { DesignResult } from '../../shared/replay/key-design.ts';
import type { KeyReport } from '../../shared/replay/key-study.ts';
import { heading, type Line, toned } from './output.ts';
import { bullets, columns, errorNotes, noteLines, withError } from './parts.ts';

const peakText = ({ peakUnitsPerSecond, errorUnitsPerSecond }: DesignResult): string =>
  withError(peakUnitsPerSecond, errorUnitsPerSecond);

export function keysText({ table, index, scale, verdict, current, attributes, trials, notes }: KeyReport): Line[] {
  const rows = attributes.map((design) => [
    design.name,
    `${count(design.distinctValues)}${design.isDistinctCapped ? '+' : ''}`,
    percent(design.topShare),
    peakText(design),
    design.name === current?.name ? 'the key now' : design.drawbacks.join('; '),
  ]);
  const busiest = current?.busiestKey ? `, on ${keyLabel(current.busiestKey)}` : '';
  const atScale = scale === 1 ? '' : ` at ${count(scale, 3)}x`;
  const recorded = current && scale !== 1 ? ` (${count(current.recordedPeakUnitsPerSecond)} as recorded)` : '';
  return [
    toned(verdict.severity ?? (verdict.gaps.length > 0 ? 'warning' : 'good'), verdict.text),
    '',
    toned(
      'heading',
      `${index ? `Index ${index} of ` : ''}${table}: ${current ? `the key ${current.name} peaks at ${peakText(current)} write units a second${atScale}${recorded}${busiest}` : 'the partition key is unknown'}`,
    ),
    ...trials.flatMap((trial) => [
      ...heading(
        `With ${trial.name}, the peak ${current ? `goes from ${peakText(current)} to` : 'is'} ${peakText(trial)}${trial.severity ? `, which is hot (${trial.severity})` : ''}`,
      ),
      `  ${plural(trial.distinctValues, 'distinct value')}. The heaviest takes ${percent(trial.topShare)} of the write units.`,
      ...bullets([...trial.drawbacks, ...trial.readCost]),
    ]),
    ...heading('Attributes as the partition key, best first'),
    ...columns(['Attribute', '>Distinct values', '>Heaviest value', `>Peak a second${atScale}`, ''], rows),
    ...noteLines([...notes, ...errorNotes([...attributes, ...trials].map((one) => one.errorUnitsPerSecond))]),
  ];
}
