/**
 * A 64-bit hash of several strings, as two 32-bit halves written into `out`. It runs on every record, where
 * a cryptographic hash would cost more than parsing does. It is not meant to resist an adversary.
 */
export function hashInto(out: Int32Array, parts: readonly string[]): void {
  let a = 0x3c6ef372;
  let b = 0x510e527f;
  for (const part of parts) {
    a = Math.imul(a ^ part.length, 0x2c1b3c6d);
    // Two characters a step. Past the end, charCodeAt would put the loop on a slow path.
    for (let i = 0, last = part.length - 1; i <= last; i += 2) {
      const pair = part.charCodeAt(i) | (i < last ? part.charCodeAt(i + 1) << 16 : 0);
      a = Math.imul(a ^ pair, 0x2c1b3c6d);
      a ^= a >>> 15;
      b = Math.imul(b + pair, 0x297a2d39);
      b = (b << 13) | (b >>> 19);
    }
  }
  a = Math.imul(a ^ (b >>> 16), 0x297a2d39);
  b = Math.imul(b ^ (a >>> 13), 0x2c1b3c6d);
  out[0] = a ^ (b >>> 15);
  out[1] = b ^ (b >>> 16);
}

const halves = new Int32Array(2);

/** Sixteen hexadecimal digits. */
export function hashText(...parts: string[]): string {
  hashInto(halves, parts);
  return Array.from(halves, (half) => (half >>> 0).toString(16).padStart(8, '0')).join('');
}

/** A stable number from 0 up to but not including `buckets`. */
export function hashBucket(text: string, buckets: number): number {
  hashInto(halves, [text]);
  return (halves[0] >>> 0) % buckets;
}
