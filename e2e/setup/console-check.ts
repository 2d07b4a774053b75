/** The server has the console's page and all that it names, and its thread for payloads can start. */
export async function expectConsoleToWork(httpUrl: string) {
  const page = await (await fetch(`${httpUrl}/`)).text();
  const assets = page.match(/assets\/[^"]+/g) ?? [];
  expect(assets).toContainEqual(expect.stringMatching(/\.js$/));
  for (const asset of assets)
    expect((await fetch(`${httpUrl}/${asset}`, { method: 'HEAD' })).status).toBe(200);

  async function call(method: string, fields = {}) {
    const response = await fetch(`${httpUrl}/geminga.v1.Admin/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ topic: 'browsed', ...fields }),
    });
    return response.json();
  }
  await call('CreateTopic');
  await call('UploadSchema', { type: 'INT32' });
  await call('PublishMessage', { value: '7' });
  expect(await call('BrowseMessages')).toMatchObject({ messages: [{ format: 'json', value: '7' }] });
}
