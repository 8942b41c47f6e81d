// What the reader has chosen lives in the address's fragment, so that Back, a reload and a link all bring it back.
import { element, withAttributes } from './dom.ts';

const FIELDS = ['table', 'filter', 'sort', 'order'] as const;

/** An empty field has its default. A value is only ever compared, or shown as text. */
export type Address = Record<(typeof FIELDS)[number], string>;

/** Stands for every table. DynamoDB allows no such name. */
export const EVERY_TABLE = '*';

export function readAddress(): Address {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(FIELDS.map((field) => [field, given.get(field) ?? ''])) as Address;
}

const fragmentWith = (change: Partial<Address>): string =>
  `#${new URLSearchParams(Object.entries({ ...readAddress(), ...change }).filter(([, value]) => value))}`;

const changes = new EventTarget();
const announce = (): boolean => changes.dispatchEvent(new Event('change'));
addEventListener('hashchange', announce);

export const onAddressChange = (listener: () => void): void => changes.addEventListener('change', listener);

export function go(change: Partial<Address>, how: 'pushState' | 'replaceState' = 'pushState'): void {
  history[how](null, '', fragmentWith(change));
  announce();
}

/** A real link, so that it can be copied or opened in a new tab. It keeps the filter and the sort. */
export function tableLink(text: string, table: string): HTMLElement {
  const link = element('a', text);
  const point = (): HTMLElement => withAttributes(link, { href: fragmentWith({ table }) });
  onAddressChange(point);
  // A link to where the reader already is changes no address, but should still take them to the table.
  link.addEventListener('click', () => readAddress().table === table && changes.dispatchEvent(new Event('return')));
  return point();
}

export const onReturnToTable = (listener: () => void): void => changes.addEventListener('return', listener);
