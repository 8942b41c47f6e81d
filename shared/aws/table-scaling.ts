import {
  DescribeScalableTargetsCommand,
  DescribeScalingPoliciesCommand,
  DescribeScheduledActionsCommand,
} from '@aws-sdk/client-application-auto-scaling';
import { parseScaling } from '../descriptions/scaling.ts';
import { type ScalingTarget, scalingResourceId } from '../model/scaling.ts';
import type { TableInfo } from '../model/table.ts';
import type { Clients } from './clients.ts';

/** One table's auto scaling, without paging through a whole Region's. A table has at most 42 targets, which is one page. */
export async function tableScaling(
  { scaling }: Clients<'scaling'>,
  { name, resources }: TableInfo,
): Promise<ScalingTarget[]> {
  const ServiceNamespace = 'dynamodb';
  const ResourceIds = resources.map(({ index }) => scalingResourceId(name, index));
  const targets = await scaling.send(new DescribeScalableTargetsCommand({ ServiceNamespace, ResourceIds }));
  const scaled = ResourceIds.filter((id) => targets.ScalableTargets?.some(({ ResourceId }) => ResourceId === id));
  const details = await Promise.all(
    scaled.flatMap((ResourceId) => [
      scaling.send(new DescribeScalingPoliciesCommand({ ServiceNamespace, ResourceId })),
      scaling.send(new DescribeScheduledActionsCommand({ ServiceNamespace, ResourceId })),
    ]),
  );
  const replies = [targets, ...details].map((reply) => ({ source: 'Application Auto Scaling', reply }));
  return parseScaling(replies).filter(({ table }) => table === name);
}
