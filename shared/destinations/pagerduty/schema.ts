import { parameterName } from '../../config/aws-names.ts';

/** The SecureString that holds the routing key of an Events API v2 integration. */
export const pagerDuty = parameterName;
