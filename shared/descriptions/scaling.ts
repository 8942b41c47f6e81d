import * as z from 'zod';
import { parseWith } from '../base/errors.ts';
import { getOrAdd } from '../base/lists.ts';
import type { ScalingTarget } from '../model/scaling.ts';

const scaled = z.object({ ResourceId: z.string(), ScalableDimension: z.string() });
const flag = z.boolean().nullish();
const paused = flag.transform(Boolean);
const cooldown = z.number().nullish();

const replySchema = z
  .object({
    ScalableTargets: z
      .array(
        scaled.extend({
          MinCapacity: z.number().nonnegative(),
          MaxCapacity: z.number().nonnegative(),
          SuspendedState: z
            .object({
              DynamicScalingInSuspended: paused,
              DynamicScalingOutSuspended: paused,
              ScheduledScalingSuspended: paused,
            })
            .nullish(),
        }),
      )
      .optional(),
    ScalingPolicies: z
      .array(
        scaled.extend({
          PolicyName: z.string(),
          TargetTrackingScalingPolicyConfiguration: z
            .object({
              TargetValue: z.number().positive().max(100),
              DisableScaleIn: flag,
              ScaleInCooldown: cooldown,
              ScaleOutCooldown: cooldown,
            })
            .nullish(),
        }),
      )
      .optional(),
    ScheduledActions: z.array(scaled).optional(),
  })
  .refine((reply) => Object.keys(reply).length > 0, 'it has no ScalableTargets, ScalingPolicies or ScheduledActions');

const RESOURCE_ID = /^table\/([^/]+)(?:\/index\/([^/]+))?$/;

/** Joins the replies of describe-scalable-targets, describe-scaling-policies and describe-scheduled-actions. */
export function parseScaling(replies: { source: string; reply: unknown }[]): ScalingTarget[] {
  const targets = new Map<string, ScalingTarget>();
  const update = (raw: z.infer<typeof scaled>, change: Partial<ScalingTarget>): void => {
    const [, table, index = null] = RESOURCE_ID.exec(raw.ResourceId) ?? [];
    if (!table) return;
    const operation = raw.ScalableDimension.endsWith('ReadCapacityUnits') ? 'read' : 'write';
    const blank: ScalingTarget = { table, index, operation, range: null, policy: null, isScheduled: false };
    Object.assign(
      getOrAdd(targets, `${raw.ResourceId} ${operation}`, () => blank),
      change,
    );
  };
  for (const { source, reply } of replies) {
    const raw = parseWith(
      replySchema,
      reply,
      `${source} is not the output of "aws application-autoscaling describe-…"`,
    );
    for (const target of raw.ScalableTargets ?? []) {
      const { MinCapacity: min, MaxCapacity: max, SuspendedState: suspended } = target;
      update(target, {
        range: suspended && Object.values(suspended).includes(true) ? { min, max, suspended } : { min, max },
      });
    }
    for (const policy of raw.ScalingPolicies ?? []) {
      if (!policy.TargetTrackingScalingPolicyConfiguration) continue;
      const { TargetValue, ...options } = policy.TargetTrackingScalingPolicyConfiguration;
      update(policy, { policy: { name: policy.PolicyName, targetPercent: TargetValue, options } });
    }
    for (const action of raw.ScheduledActions ?? []) update(action, { isScheduled: true });
  }
  return [...targets.values()];
}
