const MIB = 2 ** 20;

export const LIMITS = {
  planBytes: 256 * MIB,
  /** The YAML parser needs some 100 times its input in memory. */
  yamlBytes: 32 * MIB,
  fileBytes: 256 * MIB,
  nesting: 64,
  /** How far aliases may multiply a YAML plan's size. */
  aliasGrowth: 100,
} as const;

export const inMib = (bytes: number): string => `${bytes / MIB} MiB`;
