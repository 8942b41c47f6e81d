// Run `tablewise package` in this folder first, then `cdk deploy --all`.
import { App, Stack } from 'aws-cdk-lib';
import { AttributeType, StreamViewType, TableV2 } from 'aws-cdk-lib/aws-dynamodb';
import { Tablewise, watchHotKeys } from './tablewise.ts';

const app = new App();

// The platform's stack.
const monitor = new Stack(app, 'tablewise-prod');
new Tablewise(monitor, 'Tablewise', {
  packageFolder: 'tablewise-stack',
  parameters: {
    AlertEmail: 'on-call@example.com',
    Configuration: JSON.stringify({ tables: { exclude: ['tmp-*'] } }),
  },
});

// A team's stack, which could as well be in another repository.
const shop = new Stack(app, 'shop');
shop.addDependency(monitor);
const orders = new TableV2(shop, 'Orders', {
  partitionKey: { name: 'pk', type: AttributeType.STRING },
  dynamoStream: StreamViewType.NEW_AND_OLD_IMAGES,
});
watchHotKeys(orders);
