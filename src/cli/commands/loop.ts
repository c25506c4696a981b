import { UsageError } from '../../model/errors.ts';
import type { Command } from '../command.ts';

export const loop: Command = { run: () => Promise.reject(new UsageError('loop is not built yet.')) };
