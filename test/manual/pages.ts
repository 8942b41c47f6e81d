import { readdirSync, readFileSync } from 'node:fs';

export const read = (path) => readFileSync(path, 'utf8');

export const PAGES = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

/** The code blocks of a language, each with the scene that a comment before it names. */
export const blocksOf = (language, pages = PAGES) =>
  pages.flatMap((page) =>
    [...read(page).matchAll(/^(?:<!-- scene: ([\w-]+) -->\n)?```(\w*)\n(.*?)^```/gms)]
      .filter(([, , tag]) => tag === language)
      .map(([, scene, , body]) => ({ page, scene, body })),
  );
