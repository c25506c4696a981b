import { UsageError } from '../../model/errors.ts';
import type { Command } from '../command.ts';

export const prompt: Command = { run: () => Promise.reject(new UsageError('prompt is not built yet.')) };
