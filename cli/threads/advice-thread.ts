import { adviseOn } from './advise-each.ts';
import { serveTasks } from './pool.ts';

serveTasks(adviseOn);
