/** What a CloudFormation parameter holds, and a standard SSM parameter too. */
export const PART_BYTES = 4096;

/**
 * A configuration as JSON, cut to fit. It is all ASCII, so that characters are bytes, and has no `{{` or `${`, which
 * SSM, CloudFormation and Serverless take for references. No part begins or ends with a space, which could be trimmed.
 */
export function configParts(document: unknown): string[] {
  const text = JSON.stringify(document).replace(
    /[^ -~]|(?<=[{$])\{|(?<= ) /g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return text.match(new RegExp(`.{1,${PART_BYTES}}(?<! )(?! )`, 'g')) ?? [];
}
