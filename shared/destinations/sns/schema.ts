import { matching } from '../../config/aws-names.ts';

export const sns = matching(/^arn:[\w-]+:sns:[\w-]+:\d{12}:[\w-]+$/, 'write the ARN of a standard SNS topic');
