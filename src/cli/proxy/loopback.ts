import { isIPv4 } from "node:net";

/** Whether an address, or a URL's host name, can only mean this machine. */
export function isLoopback(name: string): boolean {
  return ["localhost", "::1", "[::1]"].includes(name) || (isIPv4(name) && name.startsWith("127."));
}
