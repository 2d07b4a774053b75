import { Roster } from '../src/ownership/roster.ts';

test('topics in use are visited every time, and those that rest take turns until they are woken', () => {
  const roster = new Roster();
  const topics: any[] = ['a', 'b', 'c', 'busy'].map((name) => ({ name, isResting: name !== 'busy' }));
  const visit = () => {
    const names: unknown[] = [];
    roster.visit(1, ({ name }) => names.push(name));
    return names;
  };
  for (const topic of topics) roster.add(topic);

  expect(visit()).toEqual(['a', 'b', 'c', 'busy']);
  expect([...roster.awake]).toEqual([topics[3]]);
  expect(visit()).toEqual(['busy', 'a']);
  expect(visit()).toEqual(['busy', 'b']);
  roster.wake(topics[1]);
  expect(visit()).toEqual(['busy', 'b', 'c']);
  roster.delete(topics[0]);
  roster.wake(topics[0]);
  expect(visit()).toEqual(['busy', 'b']);
  expect(roster.size).toBe(3);
});
