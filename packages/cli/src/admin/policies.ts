import type { PolicyValue } from '@geminga/client/admin';
import { POLICIES, POLICY_NAMES, type PolicyLevel } from '@geminga/protocol';
import type { Command } from 'commander';
import { table } from './format.ts';
import { addPolicyFlags, kebabCase } from './policy-flags.ts';
import { type Invocation, perform, unsupported } from './verb.ts';

const TARGETS = { cluster: '', namespace: ' <tenant/namespace>', topic: ' <topic>' };

/** `get-NAME`, `set-NAME` and `remove-NAME` for each policy that can be set at this level. */
export function addPolicyVerbs(group: Command, level: PolicyLevel): void {
  const verb = (name: string, description: string): Command => {
    const command = group.command(name + TARGETS[level]).description(description);
    return level === 'topic' ? command.addOption(unsupported('-g, --global', 'geo-replication')) : command;
  };

  perform(
    verb('policies', 'Show the policies that apply, and where each is set'),
    ({ admin, name: target }) => admin.getPolicies({ level, target, effective: true }),
    showPolicies,
  );

  for (const name of POLICY_NAMES.filter((each) => POLICIES[each].levels.includes(level))) {
    const { description } = POLICIES[name];
    const noun = kebabCase(name);

    perform(
      verb(`get-${noun}`, `Show its ${noun} policy`).option('--applied', 'Also if it is inherited (-ap)'),
      ({ admin, name: target, flags }: Invocation<{ applied?: true }>) =>
        admin.getPolicies({ level, target, name, effective: flags.applied }),
      showPolicies,
    );

    const setter = verb(`set-${noun}`, `Set ${description.charAt(0).toLowerCase()}${description.slice(1)}`);
    const valueOf = addPolicyFlags(setter, name);
    perform(setter, ({ admin, name: target }) => admin.setPolicy({ level, target, name, value: valueOf() }));

    perform(verb(`remove-${noun}`, `Inherit the ${noun} policy again`), ({ admin, name: target }) =>
      admin.removePolicy({ level, target, name }),
    );
  }
}

function showPolicies({ policies }: { readonly policies: readonly PolicyValue[] }): string[] {
  if (policies.length === 0) return ['It is not set here. --applied shows what is inherited.'];
  return table(policies, {
    POLICY: (row) => row.name,
    FROM: (row) => row.source,
    VALUE: (row) => JSON.stringify(row.value),
  });
}
