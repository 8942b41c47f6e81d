// Every string becomes a text node, so nothing in a key or a name is ever read as markup.

import { printable } from '../../../shared/base/text.ts';
import type { FindingJson } from '../../../shared/model/finding.ts';

export type Child = Node | string;

/** `spec` is a tag with optional classes, such as `p.dim`. */
export function element(spec: string, ...children: Child[]): HTMLElement {
  const [tag, ...classes] = spec.split('.');
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(
    ...children.map((child) => (typeof child === 'string' ? child.split('\n').map(printable).join('\n') : child)),
  );
  return node;
}

export function button(text: string, onClick: () => void): HTMLElement {
  const node = element('button', text);
  node.addEventListener('click', onClick);
  return node;
}

export const list = (texts: readonly string[]): Child[] =>
  texts.length > 0 ? [element('ul', ...texts.map((text) => element('li', text)))] : [];

const row = (tag: 'td' | 'th', cells: Child[], isNumber: (column: number) => boolean): HTMLElement =>
  element('tr', ...cells.map((cell, column) => element(isNumber(column) ? `${tag}.number` : tag, cell)));

/** A heading that starts with `>` marks a column of numbers. */
export function table(headings: string[], rows: Child[][]): HTMLElement {
  const isNumber = (column: number): boolean => headings[column].startsWith('>');
  const head = element(
    'thead',
    row(
      'th',
      headings.map((text) => text.replace(/^>/, '')),
      isNumber,
    ),
  );
  return element(
    'div.scroll',
    element('table', head, element('tbody', ...rows.map((cells) => row('td', cells, isNumber)))),
  );
}

export const findingCard = ({ severity, table: name, title, evidence, doNow, redesign }: FindingJson): HTMLElement =>
  element(
    `section.finding.${severity}`,
    element('h2', `${severity.toUpperCase()} ${name}: ${title}`),
    ...evidence.map((text) => element('p', text)),
    ...doNow.flatMap(({ text, command }) => [
      element('p', element('b', 'Do now: '), text),
      ...(command ? [element('pre', command)] : []),
    ]),
    ...redesign.map((text) => element('p', element('b', 'Later: '), text)),
  );

export const notesCard = (notes: readonly string[]): Child[] =>
  notes.length > 0 ? [element('section.dim', element('h2', 'Notes'), ...list(notes))] : [];
