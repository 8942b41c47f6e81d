// A change in each language that declares tables.

import type { ChangeAsCode } from '../../../model/code.ts';
import type { LineLoad } from '../../change.ts';
import type { Setup } from '../../setup.ts';
import { blueprintOf } from './blueprint.ts';
import { cdkOf } from './cdk.ts';
import { cloudFormationOf } from './cloudformation.ts';
import { terraformOf } from './terraform.ts';

export function codeBetween(before: Setup, after: Setup, loads: readonly LineLoad[]): ChangeAsCode {
  const blueprint = blueprintOf(before, after, loads);
  const [cloudFormation, cdk, terraform] = [cloudFormationOf, cdkOf, terraformOf].map((write) => write(blueprint));
  return {
    cloudFormation: cloudFormation.lines.join('\n'),
    cdk: cdk.lines.join('\n'),
    terraform: terraform.lines.join('\n'),
    edits: { cloudFormation: cloudFormation.edits, cdk: cdk.edits, terraform: terraform.edits },
  };
}
