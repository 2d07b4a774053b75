import protobuf from 'protobufjs';
import { protoPath } from '../proto-files.ts';
import type * as peer from './peer-types.ts';
import { defineMethod } from './service-definition.ts';

export type { peer };

const service = protobuf
  .loadSync(protoPath('geminga/v1/peer.proto'))
  .resolveAll()
  .lookupService('geminga.v1.peer.Peer');

export const peerService = {
  watch: defineMethod<object, peer.WatchResponse>(service, 'Watch'),
  produce: defineMethod<peer.ProduceRequest, peer.ProduceResponse>(service, 'Produce'),
  consume: defineMethod<peer.ConsumeRequest, peer.ConsumeResponse>(service, 'Consume'),
  getLastMessage: defineMethod<peer.Target, peer.GetLastMessageResponse>(service, 'GetLastMessage'),
  listOffloadDemands: defineMethod<peer.OffloadDemandsRequest, peer.OffloadDemands>(
    service,
    'ListOffloadDemands',
  ),
};
