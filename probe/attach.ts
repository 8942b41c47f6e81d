// Puts a handler into a client's middleware stack. The SDK copies and sorts every entry of the stack for every request,
// and two more entries would be a quarter of the probe's cost. So where it can, the probe wraps one that is there.
import type { Loose } from './parts.ts';

export type Handler = (args: Loose) => Promise<Loose>;
export type Middleware = (next: Handler, context: Loose) => Handler;

export interface Position {
  /** The SDK's middleware to wrap. Both sign the request, so nobody takes them out. */
  host: string;
  /** For an entry of the probe's own, where there is no host. */
  name: string;
  step: string;
  /** What such an entry needs behind it. */
  guard?: (next: Handler) => Handler;
}

/** Until March 2025, the document client set `input` anew from its command, which undid any change made before it. */
const keepAsking =
  (next: Handler): Handler =>
  (args) => {
    let { input } = args;
    const ReturnConsumedCapacity = input?.ReturnConsumedCapacity;
    if (!ReturnConsumedCapacity) return next(args);
    return next({
      ...args,
      get input() {
        return input;
      },
      set input(given) {
        input = { ...given, ReturnConsumedCapacity };
      },
    });
  };

/** After the user's own changes to the input and the document client's, and before it is serialized. */
export const EACH_CALL: Position = {
  host: 'httpAuthSchemeMiddleware',
  name: 'tablewiseCall',
  step: 'initialize',
  guard: keepAsking,
};
/** After the SDK's retry middleware. */
export const EACH_ATTEMPT: Position = {
  host: 'httpSigningMiddleware',
  name: 'tablewiseAttempt',
  step: 'finalizeRequest',
};

/** The ESM and CommonJS builds can both be loaded, and must know each other's work. */
const SLOT = Symbol.for('tablewise.probe');

function relativeEntries(stack: Loose): Loose[] {
  const entries: Loose[] = [];
  stack.applyToStack?.({ add() {}, addRelativeTo: (_: unknown, entry: Loose) => entries.push(entry) });
  return entries;
}

/** It replaces whatever an earlier probe attached there, and leaves the order of other middleware as it was. */
export function attach(
  stack: Loose,
  { host, name, step, guard = (next) => next }: Position,
  middleware: Middleware,
): void {
  stack.remove(name);
  const entries = relativeEntries(stack);
  const entry = entries.find((one) => one.name === host);
  const earlier = entry?.middleware[SLOT];
  // An entry that is added again goes behind those that share its place.
  const last = entries.findLast((one) => one.toMiddleware === entry?.toMiddleware && one.relation === entry?.relation);
  if (earlier) earlier.middleware = middleware;
  else if (!entry || entry !== last) {
    const guarded: Middleware = (next, context) => middleware(guard(next), context);
    stack.add(guarded, { name, step, priority: 'low' });
  } else {
    const [slot, inner] = [{ middleware }, entry.middleware];
    const both: Middleware = (next, context) => slot.middleware(inner(next, context), context);
    stack.addRelativeTo(both, { ...entry, middleware: Object.assign(both, { [SLOT]: slot }), override: true });
  }
}
