export { isRefusal, type Refusal } from '../model/refusal.ts';
export { Lines } from '../text/lines.ts';
export { splitLines } from '../text/strings.ts';
export {
  type Anchor,
  anchorToken,
  findHash,
  isAnchor,
  isBareAnchor,
  lineAnchor,
  lineHash,
  parseAnchor,
} from './anchor.ts';
export { DRIFT_WINDOW, type LineRange, type ReadRange, resolveRange, resolveReadRange } from './locate.ts';
export {
  anchorMap,
  type Row,
  renderAnchored,
  renderNumbered,
  renderWindows,
  rowsOf,
  rowsOfMap,
  toWindows,
  type Window,
} from './render.ts';
export { RHO, type Scheme, VIS } from './schemes.ts';
export { type EditSpan, resolveEditSpan } from './span.ts';
