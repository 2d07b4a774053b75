import { type Call, lacking, type Route, route, V2 } from '../route.ts';

const CLUSTER = `${V2}/clusters/:cluster`;

/** Clusters, brokers and bookies. */
export const clusterRoutes: Route[] = [
  route(
    'GET',
    `${V2}/clusters`,
    async ({ admin, principal }) => (await admin.listClusters(principal, {})).clusters,
  ),
  route('GET', CLUSTER, async ({ admin, principal, name, reachable }) => {
    const { httpUrl, pulsarUrl } = await admin.getCluster(principal, { cluster: name('cluster') });
    return { serviceUrl: reachable(httpUrl), brokerServiceUrl: reachable(pulsarUrl) };
  }),
  route(
    'PUT',
    CLUSTER,
    ({ admin, principal, name }) => admin.createCluster(principal, { cluster: name('cluster') }),
    // It is always refused, with a reason that says more.
    { takesBody: true },
  ),
  lacking('POST', CLUSTER, "changing a cluster's addresses"),
  lacking('DELETE', CLUSTER, 'deleting a cluster'),

  route('GET', `${V2}/brokers`, brokerIds),
  route('GET', `${V2}/brokers/leaderBroker`, async ({ admin, principal, reachable }) => {
    const { id, httpUrl } = await admin.getLeader(principal, {});
    return { brokerId: id, serviceUrl: reachable(httpUrl) };
  }),
  lacking('GET', `${V2}/brokers/configuration`, 'dynamic configuration'),
  lacking('GET', `${V2}/brokers/internal-configuration`, "reading a broker's configuration"),
  lacking('GET', `${V2}/brokers/backlog-quota-check`, 'backlog quotas'),
  lacking('POST', `${V2}/brokers/shutdown`, 'shutting down by request: send the broker SIGTERM'),
  route('GET', `${V2}/brokers/:cluster`, async (call) => {
    await call.admin.getCluster(call.principal, { cluster: call.name('cluster') });
    return brokerIds(call);
  }),

  route('GET', `${V2}/bookies/all`, async ({ admin, principal }) => {
    const { bookies } = await admin.listBookies(principal, {});
    return { bookies: bookies.map(({ address }) => ({ bookieId: address })) };
  }),
  route('GET', `${V2}/bookies/racks-info`, async ({ admin, principal }) => {
    const { bookies } = await admin.listBookies(principal, {});
    const racks = bookies.map(
      ({ address, zone }) => [address, { rack: `/${zone || 'default-rack'}`, hostname: address }] as const,
    );
    return { default: Object.fromEntries(racks) };
  }),
];

async function brokerIds({ admin, principal }: Call): Promise<string[]> {
  return (await admin.listBrokers(principal, {})).brokers.map(({ id }) => id);
}
