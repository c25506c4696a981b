import { LIMITS } from '../model/limits.ts';
import type { Refusal } from '../model/refusal.ts';
import { positionsIn } from '../text/positions.ts';
import { findDuplicateKey, parseDocuments } from '../text/yaml.ts';

function jsonError(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

function yamlError(text: string): string | undefined {
  const documents = text.length > LIMITS.yamlBytes ? undefined : parseDocuments(text, LIMITS);
  for (const document of Array.isArray(documents) ? documents : []) {
    const [error] = document.errors;
    if (error) return `${error.message}, at line ${positionsIn(text)(error.pos[0]).line}`;
    const key = findDuplicateKey(document.contents);
    if (key !== undefined) return `the key ${JSON.stringify(key)} appears twice`;
  }
  return undefined;
}

/** Refuses a change that breaks a JSON or YAML file which parsed before. */
export function refuseBrokenSyntax(path: string, before: Buffer, after: Buffer): Refusal | undefined {
  const extension = /\.(json|ya?ml)$/i.exec(path)?.[1]?.toLowerCase();
  if (!extension) return undefined;
  const [name, errorIn] = extension === 'json' ? (['JSON', jsonError] as const) : (['YAML', yamlError] as const);
  const error = errorIn(new TextDecoder().decode(after));
  if (error === undefined || errorIn(new TextDecoder().decode(before)) !== undefined) return undefined;
  return {
    code: 'breaks-syntax',
    message: `The file is valid ${name} now, and would not be afterwards: ${error}. Correct the new text or, if it is meant, add \`verbatim: true\`.`,
  };
}
