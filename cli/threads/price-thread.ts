import { priceLines } from '../read/price-lines.ts';
import { serveTasks } from './pool.ts';

serveTasks(priceLines);
