// Values as YAML and as TypeScript. Whatever a name holds, it stays one string.

/** TypeScript that is not a literal: a name, or with `args` a call. */
class Expression {
  constructor(
    readonly text: string,
    readonly args?: readonly CodeValue[],
  ) {}
}

/** What is null or undefined, and a list or object with nothing else in it, is left out. */
export type CodeValue = string | number | boolean | null | undefined | Expression | readonly CodeValue[] | Fields;
export type Fields = { readonly [name: string]: CodeValue };

export const named = (text: string): CodeValue => new Expression(text);
export const called = (text: string, ...args: CodeValue[]): CodeValue => new Expression(text, args);

const WIDTH = 110;

/** Leaves only printable ASCII, since CloudFormation garbles the rest, and a terminal acts on some of it. */
export const escaped = (text: string, spell: (hex: string) => string): string =>
  text.replace(/[^ -~]/gu, (char) => spell((char.codePointAt(0) ?? 0).toString(16)));

/** As YAML and Terraform both read it. */
export const doubleQuoted = (text: string): string =>
  `"${escaped(text.replace(/["\\]/g, '\\$&'), (hex) => (hex.length > 4 ? `\\U${hex.padStart(8, '0')}` : `\\u${hex.padStart(4, '0')}`))}"`;

const isScalar = (value: CodeValue): value is string | number | boolean => typeof value !== 'object';

function isGiven(value: CodeValue): boolean {
  if (value === null || value === undefined) return false;
  return isScalar(value) || value instanceof Expression || Object.values(value).some(isGiven);
}

const entriesOf = (value: CodeValue): [string, CodeValue][] =>
  Object.entries(value ?? {}).filter(([, part]) => isGiven(part));

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

function flow(value: CodeValue, scalar: (text: string) => string, key: (name: string) => string): string {
  const inner = (part: CodeValue): string => flow(part, scalar, key);
  if (isScalar(value)) return typeof value === 'string' ? scalar(value) : `${value}`;
  if (value instanceof Expression)
    return value.args ? `${value.text}(${value.args.filter(isGiven).map(inner).join(', ')})` : value.text;
  const parts = entriesOf(value);
  return Array.isArray(value)
    ? `[${parts.map(([, part]) => inner(part)).join(', ')}]`
    : `{ ${parts.map(([name, part]) => `${key(name)}: ${inner(part)}`).join(', ')} }`;
}

/** CloudFormation reads YAML 1.1, in which "no" and "on" are not strings. */
const yamlText = (text: string): string =>
  /^[A-Za-z][\w.-]*(::\w+)*$/.test(text) && !/^(y|n|yes|no|on|off|true|false|null)$/i.test(text)
    ? text
    : doubleQuoted(text);

const depthOf = (value: CodeValue): number =>
  isScalar(value) ? 0 : 1 + Math.max(0, ...entriesOf(value).map(([, part]) => depthOf(part)));

/** The lines of a mapping or a list. What is flat and short stays on one line. */
export function yamlLines(value: CodeValue, width = WIDTH): string[] {
  return entriesOf(value).flatMap(([name, part]) => {
    const lead = Array.isArray(value) ? '-' : `${yamlText(name)}:`;
    const line = depthOf(part) < 2 ? `${lead} ${flow(part, yamlText, yamlText)}` : null;
    if (line && (isScalar(part) || line.length <= width)) return [line];
    const [first, ...rest] = yamlLines(part, width - 2);
    return Array.isArray(value) ? [`- ${first}`, ...indented(rest)] : [lead, ...indented([first, ...rest])];
  });
}

export const singleQuoted = (text: string): string =>
  `'${escaped(text.replace(/['\\]/g, '\\$&'), (hex) => `\\u{${hex}}`)}'`;

const scriptKey = (name: string): string => (/^[A-Za-z]\w*$/.test(name) ? name : singleQuoted(name));

/** The lines of a value between `lead` and `end`. Only the last argument of a call is broken over lines. */
export function scriptLines(lead: string, value: CodeValue, end: string, width = WIDTH): string[] {
  const oneLine = (part: CodeValue): string => flow(part, singleQuoted, scriptKey);
  const line = `${lead}${oneLine(value)}${end}`;
  if (line.length <= width || isScalar(value)) return [line];
  if (value instanceof Expression) {
    const args = value.args?.filter(isGiven) ?? [];
    const first = args.slice(0, -1).map((arg) => `${oneLine(arg)}, `);
    return args.length > 0
      ? scriptLines(`${lead}${value.text}(${first.join('')}`, args.at(-1), `)${end}`, width)
      : [line];
  }
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const parts = entriesOf(value).flatMap(([name, part]) =>
    scriptLines(Array.isArray(value) ? '' : `${scriptKey(name)}: `, part, ',', width - 2),
  );
  return [`${lead}${open}`, ...indented(parts), `${close}${end}`];
}
