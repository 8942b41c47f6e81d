// Loaded before any AWS SDK or CLI, so that no test can reach a real account, PagerDuty or the metadata address.
import { devNull } from 'node:os';

for (const name of Object.keys(process.env)) {
  if (name.startsWith('AWS_') || name.startsWith('TABLEWISE_')) delete process.env[name];
}
Object.assign(process.env, {
  AWS_ACCESS_KEY_ID: 'testing',
  AWS_SECRET_ACCESS_KEY: 'testing',
  AWS_REGION: 'us-east-1',
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_CONFIG_FILE: devNull,
  AWS_SHARED_CREDENTIALS_FILE: devNull,
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  TABLEWISE_PAGERDUTY_URL: 'http://127.0.0.1:9/v2/enqueue',
  POWERTOOLS_LOG_LEVEL: 'SILENT',
  POWERTOOLS_METRICS_DISABLED: 'true',
});
