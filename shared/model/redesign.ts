// A change to how a table is written, as data. It holds the names and sizes of attributes, and never a value.

/** Stands for all the attributes whose names may be data, such as user ids. */
export const UNNAMED = '(unnamed)';

export interface SizedAttribute {
  name: string;
  /** The mean, with its name. */
  bytes: number;
}

/** An expiry has to be refreshed, so only a refresh that leaves it in the same hour can be skipped. */
export type Bookkeeping = 'timestamp' | 'version' | 'expiry';

export type Redesign =
  /** Make no update that changes only these. */
  | { action: 'skip'; attributes: (SizedAttribute & { role: Bookkeeping })[] }
  /** Shorten each of these, though never by more than half. */
  | { action: 'trim'; attributes: (SizedAttribute & { cutBytes: number })[] }
  /** Keep these in a second item with a key of the same size, and write only the item that changes. */
  | { action: 'split'; attributes: SizedAttribute[] }
  /** Leave these out of the index, which then includes only `projected`. */
  | { action: 'project'; index: string; attributes: SizedAttribute[]; projected: string[] }
  /** Take these out of the index's key. It holds the same items and attributes as before. */
  | { action: 'rekey'; index: string; attributes: SizedAttribute[] };
