import { fileOf } from '../library/text.ts';
import { UsageError } from '../model/errors.ts';
import type { Edit } from '../model/plan.ts';
import { Drafts, type Step } from './drafts.ts';
import type { Judgement } from './questions.ts';
import { type Attempt, type Model, type RoundOptions, Rounds } from './rounds.ts';

/** Texts by name. Null stands for one that does not exist: not yet, or no longer. */
type Texts = Record<string, string | null>;

export type Judge<T = string> = (
  content: T,
  context: { requirement: string; source: T; signal: AbortSignal | undefined },
) => Promise<boolean | Judgement>;

export interface LoopOptions<T = string> extends RoundOptions {
  /** By default the model is asked. */
  judge?: Judge<T> | undefined;
  /** Names a single text in the prompt, and turns on the syntax check for JSON and YAML. */
  path?: string | undefined;
}

type Change = Edit | { kind: 'write'; text: string } | { kind: 'delete' } | { kind: 'mode'; executable: boolean };

export interface LoopResult<T = string> {
  content: T;
  /** In the order applied. Each addresses the text as its iteration found it. */
  edits: (Change & { path: string; iteration: number })[];
  iterations: number;
  /** A loop that is not satisfied throws. */
  satisfied: true;
  history: Attempt[];
}

/** The loop reached one of its bounds. */
export class LoopExhaustedError<T = string> extends Error {
  override name = 'LoopExhaustedError';
  readonly iterations: number;
  /** The content after the last reply that was applied. */
  readonly lastSource: T;
  readonly lastError: string | undefined;
  readonly history: Attempt[];

  constructor(message: string, iterations: number, lastSource: T, history: Attempt[]) {
    super(message);
    this.iterations = iterations;
    this.lastSource = lastSource;
    this.lastError = history.at(-1)?.error;
    this.history = history;
  }
}

function editsOf({ batch, iteration }: Step): LoopResult['edits'] {
  const changes: Change[] = [...batch.edits];
  if (batch.write !== undefined) changes.push({ kind: 'write', text: batch.write });
  if (batch.delete) changes.push({ kind: 'delete' });
  if (batch.executable !== undefined) changes.push({ kind: 'mode', executable: batch.executable });
  return changes.map((change) => ({ path: batch.path, iteration, ...change }));
}

/** Ends with the signal's reason on an abort, even if the work pays no heed to the signal. */
async function untilAborted<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  signal?.throwIfAborted();
  let abort = (): void => {};
  try {
    return await new Promise<T>((resolve, reject) => {
      abort = () => reject(signal!.reason);
      signal?.addEventListener('abort', abort);
      Promise.resolve(work()).then(resolve, reject);
    });
  } finally {
    signal?.removeEventListener('abort', abort);
  }
}

function toJudgement(answer: boolean | Judgement): Judgement {
  if (typeof answer === 'boolean') return { satisfied: answer };
  if (typeof answer?.satisfied === 'boolean') return answer;
  throw new UsageError('The judge must return true, false or { satisfied, reason }.');
}

/** Has a model edit a text, or several, until a judge accepts the result. No file is read or written. */
export function editLoop(source: string, requirement: string, options: LoopOptions): Promise<LoopResult>;
export function editLoop(source: Texts, requirement: string, options: LoopOptions<Texts>): Promise<LoopResult<Texts>>;
export async function editLoop<T extends string | Texts>(
  source: T,
  requirement: string,
  options: LoopOptions<T>,
): Promise<LoopResult<T>> {
  const { judge, signal, path = 'text' } = options;
  const texts: Texts = typeof source === 'string' ? { [path]: source } : source;
  const drafts = new Drafts(
    new Map(Object.entries(texts).map(([name, text]) => [name, text === null ? undefined : fileOf(text)])),
  );
  const content = (): T => {
    const now = drafts.files.map((draft) => [draft.path, draft.current?.bytes.toString() ?? null] as const);
    return (typeof source === 'string' ? (now[0]![1] ?? '') : Object.fromEntries(now)) as T;
  };
  const model: Model = (prompt, context) => untilAborted(signal, () => options.model(prompt, context));
  const rounds = new Rounds(drafts, requirement, { ...options, model });
  const failure = await rounds.run({
    judge: async (askModel) =>
      judge
        ? toJudgement(await untilAborted(signal, () => judge(content(), { requirement, source, signal })))
        : askModel(),
  });
  const { iterations, history } = rounds;
  if (failure) throw new LoopExhaustedError(failure, iterations, content(), history);
  return { content: content(), edits: drafts.steps.flatMap(editsOf), iterations, satisfied: true, history };
}
