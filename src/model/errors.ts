export interface Problem {
  message: string;
  /** 1-based position in the plan. */
  line?: number;
  column?: number;
}

/** The request cannot be carried out as given, and nothing has changed. Exit status 2. */
export class UsageError extends Error {
  override name = 'UsageError';
}

/** A plan that cannot be read, with every problem found in it. */
export class PlanError extends UsageError {
  override name = 'PlanError';
  readonly plan: string;
  readonly problems: Problem[];

  constructor(plan: string, problems: Problem[]) {
    const place = ({ line, column }: Problem): string => [plan, line, column].filter(Boolean).join(':');
    super(problems.map((problem) => `${place(problem)}: ${problem.message}`).join('\n'));
    this.plan = plan;
    this.problems = problems;
  }
}

export const FAULT_CODES = ['io', 'git', 'locked', 'commit-failed', 'interrupted'] as const;
export type FaultCode = (typeof FAULT_CODES)[number];

/** The environment failed: the disk, git or a lock. Exit status 3. */
export class Fault extends Error {
  override name = 'Fault';
  readonly code: FaultCode;

  constructor(code: FaultCode, message: string) {
    super(message);
    this.code = code;
  }
}

export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** The fault behind an error. Anything that is neither a fault nor a failed system call is a bug, and is thrown on. */
export function asFault(error: unknown): Fault {
  if (error instanceof Fault) return error;
  if (error instanceof Error && 'syscall' in error) return new Fault('io', error.message);
  throw error;
}

export const interrupted = (): Fault => new Fault('interrupted', 'The run was interrupted.');
