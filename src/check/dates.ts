// `new Date` makes something of almost anything: 2001 of "task 5", 1 March of 30 February, and 1970 of a time in seconds.

/** As milliseconds, a smaller number falls before 1974. It is far more likely seconds, a year or `20300131`. */
const LEAST_MILLISECONDS = 1e11;
/** No date is written this long. */
const LONGEST = 100;
const TIME = /[T ]\d\d?:\d\d/;
const YEAR_FIRST = /^\d{4}(?:[-/]\d\d?){0,2}$/;
const YEAR_LAST = /^\d\d?[-/.]\d\d?[-/.]\d{4}$/;
const MONTH_NAME = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;

/**
 * Whether a value has one reading as a date, and `new Date` gives that one. `01/02/2030` has two, unless the schema
 * checks the text's form first.
 */
export function spellsDate(value: string | number, isFormStated: boolean): boolean {
  if (typeof value === "number") return value === 0 || Math.abs(value) >= LEAST_MILLISECONDS;
  if (value.length > LONGEST) return false;
  const [day = ""] = value.trim().split(TIME);
  const isPlain = YEAR_FIRST.test(day) || (MONTH_NAME.test(day) && /\b\d{4}\b/.test(value));
  return (isPlain || (isFormStated && YEAR_LAST.test(day))) && !runsIntoNextMonth(day);
}

function runsIntoNextMonth(day: string): boolean {
  const made = new Date(day);
  // Some forms are read as local time and others as UTC.
  return /\b(?:29|30|31)\b/.test(day) && Math.min(made.getDate(), made.getUTCDate()) <= 3;
}
