import { parameterName } from '../../config/aws-names.ts';

/** The SecureString that holds the webhook's address. */
export const slack = parameterName;
