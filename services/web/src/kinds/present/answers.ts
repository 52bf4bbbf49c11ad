import type { RE2JS } from "re2js";
import type { Form } from "./components";

export type Question = Form["fields"][number];
export type Answer = string | number | boolean;
export type Answers = Record<string, Answer>;
export interface Problem {
  field: string;
  message: string;
}

const MAX_MATCHED = 1000;
const EMAIL = /^[^\s@]+@[^\s@.]+(\.[^\s@.]+)+$/;

let engine: typeof RE2JS | undefined;
const compiled = new Map<string, RE2JS | undefined>();

/** The browser's own expressions can run away, and differ from the server's. Only a form with a pattern loads this. */
export const loadPatterns = async () => void (engine ??= (await import("re2js")).RE2JS);

/** What cannot be checked here passes, and is left to the server. */
function matches(pattern: string, text: string): boolean {
  if (engine && !compiled.has(pattern))
    try {
      compiled.set(pattern, engine.compile(pattern));
    } catch {
      compiled.set(pattern, undefined);
    }
  return compiled.get(pattern)?.testExact(text) ?? true;
}

export const optionsOf = ({ options = [] }: Question) =>
  options.map((option) => (typeof option === "string" ? { value: option } : option));

export const isBlank = (value: Answer | undefined) =>
  value === undefined || (typeof value === "string" && !value.trim());

/** As questions.py checks them on the server, which has the last word. */
export function problemsOf(form: Form, answers: ReadonlyMap<string, Answer>): Problem[] {
  return form.fields.flatMap((question) => {
    const message = problemOf(question, answers.get(question.name));
    return message ? [{ field: question.name, message }] : [];
  });
}

function problemOf(question: Question, value: Answer | undefined): string | undefined {
  const { type, required, validation = {} } = question;
  if (value === undefined || isBlank(value) || value === false) return required ? "This is required." : undefined;
  if (type === "select") return optionsOf(question).some((each) => each.value === value) ? undefined : "Choose one.";
  if (value === true) return undefined;
  if (type === "number" && !(Math.abs(Number(value)) <= 1e15)) return "Enter a number.";
  const problem = type === "email" && !EMAIL.test(`${value}`) ? "Enter an email address." : brokenRule(question, value);
  return problem && (validation.custom || problem);
}

function brokenRule({ validation: { min, max, pattern } = {} }: Question, value: string | number) {
  const length = Array.from(`${value}`).length;
  const [size, unit] = typeof value === "string" ? [length, " characters"] : [value, ""];
  if (min != null && size < min) return `Enter at least ${min}${unit}.`;
  if (max != null && size > max) return `Enter at most ${max}${unit}.`;
  if (pattern && length > MAX_MATCHED) return `Enter at most ${MAX_MATCHED} characters.`;
  return pattern && !matches(pattern, `${value}`) ? "This is not in the expected format." : undefined;
}
