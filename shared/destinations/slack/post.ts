import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../base/errors.ts';
import { clip, duration } from '../../base/text.ts';

const ATTEMPTS = 3;
const ATTEMPT_TIMEOUT_MS = 5000;
const BACKOFF_MS = 500;

/** Its message never holds the webhook's address, which is a secret. */
export class SlackError extends InputError {
  override name = 'SlackError';
  /** Null when trying again at once is pointless: the webhook is gone, or the message was refused. */
  readonly retryAfterMs: number | null;
  readonly status: number | undefined;
  constructor(message: string, retryAfterMs: number | null, status?: number) {
    super(message);
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }
}

export function checkWebhook(address: string): URL {
  const url = URL.canParse(address.trim()) ? new URL(address.trim()) : null;
  const isLocal = url?.protocol === 'http:' && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  if (url && (url.protocol === 'https:' || isLocal)) return url;
  throw new SlackError('The Slack webhook is not an https address.', null);
}

async function postOnce(url: URL, body: string, timeoutMs: number): Promise<SlackError | null> {
  try {
    const headers = { 'content-type': 'application/json' };
    const response = await fetch(url, {
      method: 'POST',
      headers,
      body,
      redirect: 'manual',
      signal: AbortSignal.timeout(timeoutMs),
    });
    // Slack answers with one word. Anything longer is some proxy's page, which may quote the address.
    const word = /^\w{1,60}$/.exec((await response.text()).trim())?.[0];
    if (response.ok) return null;
    const isPassing = response.status === 429 || response.status >= 500;
    const askedMs = Number(response.headers.get('retry-after')) * 1000;
    return new SlackError(
      `Slack answered ${response.status}${word ? ` ${word}` : ''}.`,
      isPassing ? askedMs || 0 : null,
      response.status,
    );
  } catch (error) {
    const { name, cause } = error as { name: string; cause?: { code?: string } };
    const what =
      name === 'TimeoutError'
        ? `did not answer within ${duration(timeoutMs)}`
        : `could not be reached (${clip(cause?.code ?? name, 40)})`;
    return new SlackError(`Slack ${what}.`, 0);
  }
}

/** Tries up to three times within `patienceMs`, waiting as long as Slack asks. */
export async function postToSlack(address: string, message: object, patienceMs: number): Promise<void> {
  const url = checkWebhook(address);
  const deadlineMs = Date.now() + patienceMs;
  for (let attempt = 1; ; attempt++) {
    const error = await postOnce(url, JSON.stringify(message), Math.min(ATTEMPT_TIMEOUT_MS, patienceMs));
    if (!error) return;
    const waitMs = Math.max(error.retryAfterMs ?? 0, BACKOFF_MS * attempt);
    if (error.retryAfterMs === null || attempt === ATTEMPTS || Date.now() + waitMs >= deadlineMs) throw error;
    await sleep(waitMs);
  }
}
