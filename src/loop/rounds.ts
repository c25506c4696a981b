import { PlanError, UsageError } from '../model/errors.ts';
import type { Plan } from '../model/plan.ts';
import type { RefusalCode } from '../model/refusal.ts';
import { readPlan } from '../plan/read.ts';
import { makeReport, refusalsOf } from '../report/report.ts';
import type { FileReport } from '../report/schema.ts';
import { renderTerminal } from '../report/terminal.ts';
import { plural } from '../text/strings.ts';
import type { Drafts } from './drafts.ts';
import { editQuestion, type Feedback, type Judgement, readVerdict, verdictQuestion } from './questions.ts';

/** Answers one prompt. Each prompt stands alone, so it needs no memory. */
export type Model = (
  prompt: string,
  context: { purpose: 'edit' | 'judge'; iteration: number; signal: AbortSignal | undefined },
) => Promise<string>;

/** What became of one reply. */
export interface Attempt {
  /** 1-based. An unparseable reply shares its number with the next attempt. */
  iteration: number;
  outcome: 'unparseable' | 'refused' | 'unsatisfied' | 'satisfied';
  /** What the model is told. */
  error?: string;
  /** For a refused reply. */
  codes?: RefusalCode[];
}

export interface RoundOptions {
  model: Model;
  /** How many readable replies to try. By default, 5. */
  maxIterations?: number | undefined;
  /** How many unreadable replies or verdicts in a row end the loop. By default, 3. */
  maxUnparseable?: number | undefined;
  signal?: AbortSignal | undefined;
  onAttempt?: ((attempt: Attempt) => void) | undefined;
}

/** What the owner of the files does around each round. */
export interface Host {
  /** Runs before the files are shown. Returns what the model should know of any change to them. */
  refresh?: () => Promise<string | undefined>;
  /** Undefined where no verdict can be had, which ends the loop. */
  judge: (askModel: () => Promise<Judgement | undefined>) => Promise<Judgement | undefined>;
}

export const DEFAULTS = { maxIterations: 5, maxUnparseable: 3 } as const;

export const describeRejections = (files: readonly FileReport[]): string =>
  renderTerminal(makeReport(files.filter(({ status }) => status === 'rejected'))).replace(/\n\n.*\n$/, '');

function bound(options: RoundOptions, name: keyof typeof DEFAULTS): number {
  const value = options[name] ?? DEFAULTS[name];
  if (Number.isInteger(value) && value >= 1) return value;
  throw new UsageError(`${name} must be a whole number from 1 up; it is ${value}.`);
}

/** Shows the drafts to a model, applies its reply and asks for a verdict, until that is a yes or a bound is reached. */
export class Rounds {
  readonly history: Attempt[] = [];
  iterations = 0;
  private readonly drafts: Drafts;
  private readonly requirement: string;
  private readonly options: RoundOptions;
  private readonly maxIterations: number;
  private readonly maxUnparseable: number;
  private feedback: Feedback = {};

  constructor(drafts: Drafts, requirement: string, options: RoundOptions) {
    if (drafts.files.length === 0) throw new UsageError('Name a file to edit.');
    if (requirement.trim() === '') throw new UsageError('The requirement is empty.');
    this.drafts = drafts;
    this.requirement = requirement;
    this.options = options;
    this.maxIterations = bound(options, 'maxIterations');
    this.maxUnparseable = bound(options, 'maxUnparseable');
  }

  /** Returns why the loop gave up, or nothing if the requirement is met. */
  async run(host: Host): Promise<string | undefined> {
    while (this.iterations < this.maxIterations) {
      const answer = await this.askForPlan(host);
      if (!answer) return `No plan could be read from the model's last ${plural(this.maxUnparseable, 'answer')}.`;
      const files = this.drafts.apply(answer.plan, ++this.iterations);
      const codes = [...new Set(files.flatMap(refusalsOf).map(({ code }) => code))];
      if (codes.length > 0) {
        const error = describeRejections(files);
        this.feedback.failure = { reply: answer.reply, error };
        this.note({ outcome: 'refused', error, codes });
        continue;
      }
      const verdict = await host.judge(() => this.askForVerdict());
      if (!verdict) return `No verdict could be read from the model's last ${plural(this.maxUnparseable, 'answer')}.`;
      if (verdict.satisfied) return void this.note({ outcome: 'satisfied' });
      const error = verdict.reason || 'The requirement is not met yet.';
      this.feedback = { objection: error };
      this.note({ outcome: 'unsatisfied', error });
    }
    return `The requirement is not met after ${plural(this.iterations, 'iteration')}.`;
  }

  private note(attempt: Omit<Attempt, 'iteration'>, iteration = this.iterations): void {
    this.history.push({ iteration, ...attempt });
    this.options.onAttempt?.(this.history.at(-1)!);
  }

  private async ask(prompt: string, purpose: 'edit' | 'judge', iteration: number): Promise<string> {
    const { model, signal } = this.options;
    const reply = await model(prompt, { purpose, iteration, signal });
    if (typeof reply !== 'string') throw new UsageError(`The model must return a string; it gave ${typeof reply}.`);
    return reply;
  }

  private async askForPlan(host: Host): Promise<{ reply: string; plan: Plan } | undefined> {
    const { files } = this.drafts;
    const iteration = this.iterations + 1;
    for (let tries = 0; tries < this.maxUnparseable; tries++) {
      this.feedback.objection = (await host.refresh?.()) ?? this.feedback.objection;
      const reply = await this.ask(editQuestion(files, this.requirement, this.feedback), 'edit', iteration);
      try {
        return {
          reply,
          plan: readPlan(reply, { name: 'reply', path: files.length === 1 ? files[0]!.path : undefined }),
        };
      } catch (error) {
        if (!(error instanceof PlanError)) throw error;
        this.feedback.failure = { reply, error: error.message };
        this.note({ outcome: 'unparseable', error: error.message }, iteration);
      }
    }
    return undefined;
  }

  private async askForVerdict(): Promise<Judgement | undefined> {
    for (let tries = 0; tries < this.maxUnparseable; tries++) {
      const question = verdictQuestion(this.drafts.files, this.requirement, tries > 0);
      const verdict = readVerdict(await this.ask(question, 'judge', this.iterations));
      if (verdict) return verdict;
      this.note({ outcome: 'unparseable', error: 'The verdict is not a plain YES or NO.' });
    }
    return undefined;
  }
}
