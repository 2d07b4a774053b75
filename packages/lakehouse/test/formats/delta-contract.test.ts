import { openDelta } from '../../src/formats/delta/index.ts';
import { describeTableContract } from './contract.ts';

describeTableContract('Delta', openDelta);
