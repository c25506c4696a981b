import { setOutput } from '@actions/core';
import { pushCommit } from '../git/remote.ts';
import { asFault } from '../model/errors.ts';
import { code, prose } from '../report/markdown.ts';
import { painter } from '../report/terminal.ts';
import { credentialsFor } from './credentials.ts';
import { annotate, log, showSummary } from './runner.ts';

export interface Push {
  root: string;
  branch: string;
  commit: string;
}

export async function push({ root, branch, commit }: Push): Promise<number> {
  try {
    await pushCommit(root, commit, branch, await credentialsFor(root));
  } catch (error) {
    const { message } = asFault(error);
    annotate('error', [{ message }]);
    showSummary(`## ❌ Not pushed\n\n${prose(message.slice(0, 4000))}`);
    return 3;
  }
  log(`Pushed ${commit} to ${painter(true)('bold', branch)}.`);
  showSummary(`Pushed to ${code(branch)}.\n\n`);
  setOutput('pushed', true);
  return 0;
}
