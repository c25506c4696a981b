const MIB = 2 ** 20;

export const LIMITS = {
  planBytes: 256 * MIB,
  yamlBytes: 32 * MIB,
  /** The YAML parser keeps some 200 bytes for each token, spaces and line breaks included. */
  yamlTokens: 4_000_000,
  fileBytes: 256 * MIB,
  nesting: 64,
  /** How far aliases may multiply a YAML plan's size. */
  aliasGrowth: 100,
} as const;

export const inMib = (bytes: number): string => `${bytes / MIB} MiB`;
