// Posting JSON to a service whose address or body holds a secret. No error here ever quotes either.
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../base/errors.ts';
import { clip, duration } from '../base/text.ts';
import { RefusedError } from './destination.ts';

const ATTEMPTS = 3;
const ATTEMPT_TIMEOUT_MS = 5000;
const BACKOFF_MS = 500;

/** `what` begins the message. Plain http is for a server on the same machine only. */
export function secureUrl(address: string, what: string): URL {
  const url = URL.canParse(address.trim()) ? new URL(address.trim()) : null;
  const isLocal = url?.protocol === 'http:' && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  if (url && (url.protocol === 'https:' || isLocal)) return url;
  throw new InputError(`${what} is not an https address.`);
}

interface Failure {
  error: Error;
  /** Null when trying again at once is pointless: the address is gone, or the message was refused. */
  retryAfterMs: number | null;
}

async function postOnce(service: string, url: URL, body: string, timeoutMs: number): Promise<Failure | null> {
  try {
    const headers = { 'content-type': 'application/json' };
    const signal = AbortSignal.timeout(timeoutMs);
    const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal });
    // Slack answers with one word. Anything longer may be some proxy's page, which may quote the address.
    const word = /^\w{1,60}$/.exec((await response.text()).trim())?.[0];
    if (response.ok) return null;
    const text = `${service} answered ${response.status}${word ? ` ${word}` : ''}.`;
    const isPassing = response.status === 429 || response.status >= 500;
    return {
      error: response.status === 400 ? new RefusedError(text) : new InputError(text),
      retryAfterMs: isPassing ? Number(response.headers.get('retry-after')) * 1000 || 0 : null,
    };
  } catch (error) {
    const { name, cause } = error as { name: string; cause?: { code?: string } };
    const what =
      name === 'TimeoutError'
        ? `did not answer within ${duration(timeoutMs)}`
        : `could not be reached (${clip(cause?.code ?? name, 40)})`;
    return { error: new InputError(`${service} ${what}.`), retryAfterMs: 0 };
  }
}

/** Tries up to three times within `patienceMs`, waiting as long as the service asks. */
export async function postJson(service: string, url: URL, body: object, patienceMs: number): Promise<void> {
  const deadlineMs = Date.now() + patienceMs;
  for (let attempt = 1; ; attempt++) {
    const timeoutMs = Math.min(ATTEMPT_TIMEOUT_MS, Math.ceil(patienceMs));
    const failure = await postOnce(service, url, JSON.stringify(body), timeoutMs);
    if (!failure) return;
    const waitMs = Math.max(failure.retryAfterMs ?? 0, BACKOFF_MS * attempt);
    if (failure.retryAfterMs === null || attempt === ATTEMPTS || Date.now() + waitMs >= deadlineMs) throw failure.error;
    await sleep(waitMs);
  }
}
