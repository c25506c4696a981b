import { anchorAt } from '../anchors/anchor.ts';
import { RHO, VIS } from '../anchors/schemes.ts';
import type { Batch } from '../model/batch.ts';
import type { Outcome } from '../model/outcome.ts';
import { type Edit, isAnchored, type Plan, planLine } from '../model/plan.ts';
import { rangeOf } from '../resolve/anchored.ts';
import { splicedStarts } from '../splice/splice.ts';
import { Lines } from '../text/lines.ts';
import { unifiedDiff } from './diff.ts';
import type { FileReport, Verdict } from './schema.ts';

export interface Detail {
  /** Give each file's diff. */
  diffs?: boolean | undefined;
  /** Give each applied edit's fresh anchors. On unless false. */
  anchors?: boolean | undefined;
}

export interface Decided {
  plan: Plan;
  batch: Batch;
  outcome: Outcome;
  before: { id: string; bytes: Buffer; mode: number } | undefined;
  afterId: string | undefined;
}

function usesRho(edit: Edit): boolean {
  const range = isAnchored(edit) && rangeOf(edit);
  return range && 'from' in range && range.from.scheme === RHO;
}

function verdictsOf({ plan, batch, outcome }: Decided, result: Lines | undefined): Verdict[] {
  const { placement, status, lines } = outcome;
  const fallback = status === 'rejected' && !placement ? 'skipped' : 'unchanged';
  const verdicts = batch.edits.map((): Verdict => ({ status: fallback }));
  if (!placement || !lines) return verdicts;
  const { spans, refusals } = placement;
  const starts = result && splicedStarts(spans);
  const scheme = result && usesRho(batch.edits[0]!) ? RHO : VIS;
  spans.forEach((span, index) => {
    const verdict = verdicts[span.edit]!;
    const { text } = span;
    if (text.length !== span.end - span.start || !lines.raw.startsWith(text, span.start))
      verdict.status = status === 'rejected' ? 'skipped' : status;
    verdict.how = span.how;
    if (span.indentShift) verdict.indentShift = span.indentShift;
    if (span.note) verdict.note = span.note;
    if (!result || !starts) return;
    verdict.anchors ??= [];
    // Removing whole lines leaves none to show; removing part of one changes it.
    if (text === '' && span.start === lines.start(span.first) && span.end === lines.start(span.last + 1)) return;
    const shown = Number.parseInt(verdict.anchors.at(-1) ?? '0', 10);
    const last = Math.min(result.indexAt(starts[index]! + Math.max(text.length - 1, 0)), result.count - 1);
    for (let line = Math.max(result.indexAt(starts[index]!), shown); line <= last; line++)
      verdict.anchors.push(anchorAt(result, line, scheme));
  });
  for (const [index, refusal] of refusals)
    verdicts[index] = { status: 'refused', line: planLine(plan, batch.edits[index]!), ...refusal };
  return verdicts;
}

export function fileReport(decided: Decided, detail: Detail): FileReport {
  const { plan, batch, outcome, before, afterId } = decided;
  const { status, after, placement, refusal } = outcome;
  const applied = status === 'applied';
  const wantsAnchors = applied && detail.anchors !== false && placement !== undefined;
  const result = wantsAnchors ? new Lines(after!.bytes) : undefined;
  const edits = verdictsOf(decided, result);
  const report: FileReport = {
    path: batch.path,
    plan: plan.name,
    action: batch.delete ? 'delete' : batch.write !== undefined ? 'write' : batch.move !== undefined ? 'move' : 'edit',
    status,
    before: before?.id ?? null,
    after: (applied ? afterId : before?.id) ?? null,
    edits,
  };
  if (batch.move !== undefined) report.movedTo = batch.move;
  if (status === 'rejected') report.reason = refusal?.code ?? edits.find(({ code }) => code)?.code;
  if (refusal) report.refusal = { line: planLine(plan, batch.entry), ...refusal };
  if (placement?.base) report.base = { id: placement.base.id, source: placement.base.source };
  if (placement?.spans.some(({ how }) => how === 'drifted')) report.window = true;
  if (detail.diffs) {
    const from = before && { ...before, path: batch.path, lines: outcome.lines };
    const to = after && { ...after, path: batch.move ?? batch.path, id: afterId!, lines: result };
    report.diff = applied ? unifiedDiff(from, to, placement?.spans) : '';
  }
  return report;
}
