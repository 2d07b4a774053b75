import { TurnQueue } from '../src/turn-queue.ts';

test('a turn serves only so many, and the rest come before any that join later', () => {
  const turns: (() => void)[] = [];
  const queue = new TurnQueue({ defer: (task) => turns.push(task) } as never, 2);
  const served: string[] = [];
  const join = (name) => queue.add({ takeTurn: () => served.push(name) });
  const endTurn = () => {
    for (const task of turns.splice(0)) task();
    return served.splice(0);
  };

  for (const name of ['a', 'b', 'c']) join(name);
  expect(endTurn()).toEqual(['a', 'b']);
  for (const name of ['d', 'e']) join(name);
  expect(endTurn()).toEqual(['c', 'd']);
  expect(endTurn()).toEqual(['e']);
  expect(turns).toEqual([]);
});
