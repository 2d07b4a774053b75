import { TransientMap } from '../src/index.ts';

test('it gives what was added and not deleted, oldest first', () => {
  const map = new TransientMap<string, number[]>();
  for (const [index, key] of ['c', 'a', 'b'].entries()) map.add(key, [index]);
  map.delete('a');
  map.delete('absent');
  expect([map.get('a'), map.get('b'), [...map.values()]]).toEqual([undefined, [2], [[0], [2]]]);
  map.clear();
  expect([...map.values()]).toEqual([]);
});
