// JSON.parse takes up to 30 times the size of its text, so a size in bytes does not bound its memory. A count does.

/** 64 MB of stream records hold about 3 million values. */
export const MAX_JSON_VALUES = 4_000_000;

const [QUOTE, COMMA, BACKSLASH, OPEN_ARRAY, OPEN_OBJECT] = [...'",\\[{'].map((mark) => mark.charCodeAt(0));

/** Every value but the outermost follows a bracket or a comma. An empty object or array counts twice. */
function countValues(json: string): number {
  let values = 0;
  let isInString = false;
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) isInString = !isInString;
    else if (isInString) at += code === BACKSLASH ? 1 : 0;
    else if (code === COMMA || code === OPEN_ARRAY || code === OPEN_OBJECT) values++;
  }
  return values;
}

/** Costs nothing on a text that is too short to hold that many. */
export const hasMoreValues = (json: string, limit: number): boolean => json.length > limit && countValues(json) > limit;
