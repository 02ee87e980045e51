import * as kit from "../../kit.js";
import { withoutEmptyTools } from "../shared/no-tools.js";

/** The form of one run's requests. It remembers what the server has complained of. */
export function requestForm(): kit.RequestForm {
  const complaints = new kit.Complaints();
  return {
    history: "messages",
    factsOf: kit.chatFactsOf,
    toolsIn: ({ tools, functions }) => [...kit.objectsIn(tools), ...kit.objectsIn(functions)],
    additions: withoutEmptyTools,
    send: (request, send) =>
      complaints.send(request, { asksForUsage: request.stream_options === undefined, send }),
  };
}
