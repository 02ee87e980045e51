// All that is used of TypeBox. The build puts its code in place of this file, so this must be plain JavaScript.
export { Build, Check } from "typebox/schema";
