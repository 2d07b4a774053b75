import { openIceberg } from '../../../src/formats/iceberg/index.ts';
import { describeTableContract } from '../contract.ts';

describeTableContract('Iceberg by location', (options) => openIceberg(options));
