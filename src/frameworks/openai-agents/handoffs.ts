// An agent hands off to others, and those must have the gate too. Agents often refer to each other, so a list of
// handoffs is filled in after its agent was made, and may be filled in after it was gated.
import { type Agent, Handoff } from "@openai/agents-core";

/** The same list, which gives each target with the gate. What is written to it goes to the original. */
export function gatedHandoffs<List extends object>(handoffs: List, gated: (agent: Agent) => Agent): List {
  const copies = new WeakMap<Handoff, Handoff>();
  function gatedHandoff(handoff: Handoff): Handoff {
    const copy =
      copies.get(handoff) ??
      handoff.clone({
        agent: gated(handoff.agent),
        agentName: handoff.agentName,
        // It may choose another agent than the one that it names.
        onInvokeHandoff: async (...args) => gated(await handoff.onInvokeHandoff(...args)),
      });
    copies.set(handoff, copy);
    return copy;
  }
  return new Proxy(handoffs, {
    get(list, key) {
      const member: unknown = Reflect.get(list, key);
      if (member instanceof Handoff) return gatedHandoff(member);
      return typeof member === "object" && member !== null ? gated(member as Agent) : member;
    },
  });
}
