// Just enough of jest to run the monitor's tests from one bundle, stopping at the first failure. jest itself takes
// seconds to start, and there are over a thousand mutants.
import { expect } from 'expect';

const tests = [];
const each = (declare) => (rows) => (name, body) => {
  for (const row of rows) declare(name, () => body(...(Array.isArray(row) ? row : [row])));
};
const test = (_name, body) => tests.push(body);
const describe = (_name, body) => body();
Object.assign(globalThis, { expect, test: Object.assign(test, { each: each(test) }), describe });

export async function runTests() {
  if (tests.length === 0) throw new Error('No test was loaded.');
  for (const body of tests) await body();
}
