import { UsageError } from '../../model/errors.ts';
import type { Command } from '../command.ts';

export const hook: Command = { run: () => Promise.reject(new UsageError('hook is not built yet.')) };
