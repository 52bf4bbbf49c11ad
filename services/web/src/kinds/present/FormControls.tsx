import { type ChangeEvent, type FormEvent, useEffect, useId } from "react";
import { messageOf } from "../../api/http";
import type { Editor } from "../../editor/Editor";
import { panned } from "../../editor/camera";
import { useEditor } from "../../editor/context";
import { type Answer, type Question, loadPatterns, optionsOf, problemsOf } from "./answers";
import type { Form } from "./components";
import type { Spot } from "./drawings";
import { placeOf } from "./spots";
import { answersOf, fill, fillingOf, receivedOf, shownProblems, submit, useFillings } from "./submitting";

/** Real controls, over the places where the server drew their likenesses. A viewer gets no inputs. */
export function FormControls({ form, spots }: { form: Form; spots: Spot[] }) {
  const [editor, prefix] = [useEditor(), useId()];
  const filling = useFillings((all) => fillingOf(form.id, all));
  const hasPatterns = form.fields.some(({ validation }) => validation?.pattern);
  useEffect(() => {
    if (hasPatterns) loadPatterns().then(() => fill(form.id, {}), console.warn);
  }, [form.id, hasPatterns]);
  const place = (role: Spot["role"], value?: string) => {
    const spot = spots.find((each) => each.role === role && (value === undefined || each.value === value));
    return spot ? placeOf(spot) : { display: "none" };
  };
  if (!editor.canEdit)
    return (
      <div className="present-form">
        <button type="button" style={place("submit")} aria-disabled>
          {form.submitLabel || "Submit"}
        </button>
        <output style={place("receipt")}>{!form.submission && "You can only view this form."}</output>
      </div>
    );

  const [answers, problems] = [answersOf(form, filling), shownProblems(form, filling)];
  const isSettled = Boolean(form.submission) && !filling.typed.size;

  async function send(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    if (filling.isSending || isSettled) return;
    const [first] = problemsOf(form, answers);
    fill(form.id, { visited: new Set(form.fields.map(({ name }) => name)), refusal: undefined, isSending: !first });
    if (first) return document.getElementById(prefix + first.field)?.focus({ preventScroll: true });
    try {
      // A field that was cleared is sent as null, or its default would take its place.
      await submit(
        editor,
        form.id,
        Object.fromEntries(form.fields.map(({ name }) => [name, answers.get(name) ?? null])),
      );
      const isUntouched = fillingOf(form.id).typed === filling.typed;
      fill(form.id, { isSending: false, ...(isUntouched && { typed: new Map(), visited: new Set() }) });
    } catch (error) {
      fill(form.id, { isSending: false, refusal: messageOf(error) });
    }
  }

  const by = receivedOf(form, filling)?.name;
  return (
    <form
      className="present-form"
      aria-label={form.name || "Form"}
      noValidate
      autoComplete="off"
      onSubmit={send}
      onFocus={({ target }) => bringIntoView(editor, target)}
    >
      {form.fields.map((question) => {
        const { name } = question;
        const problem = problems.find(({ field }) => field === name)?.message;
        const typed = filling.typed.get(name);
        return (
          <div key={name}>
            <label htmlFor={prefix + name} className="present-spot" data-own-input style={place("label", name)} />
            <Control
              id={prefix + name}
              form={form.id}
              question={question}
              value={typed ?? answers.get(name)}
              isInvalid={Boolean(problem)}
              style={place("input", name)}
            />
            <p id={`${prefix}${name}-error`} role={problem && "alert"} title={problem} style={place("error", name)}>
              {problem}
            </p>
          </div>
        );
      })}
      <button type="submit" data-own-input style={place("submit")} aria-disabled={filling.isSending || isSettled}>
        {form.submitLabel || "Submit"}
      </button>
      <output style={{ ...place("receipt"), background: form.fill }} data-refused={Boolean(filling.refusal)}>
        {filling.refusal ??
          (filling.isSending
            ? "Sending…"
            : isSettled
              ? `Submitted by ${by || (form.submittedBy === "agent" ? "an agent" : "a person")}`
              : form.submission && "Changed since it was submitted")}
      </output>
    </form>
  );
}

/** The stage does not scroll, so the browser cannot do this for someone who tabs through a long form. */
function bringIntoView(editor: Editor, control: Element): void {
  if (!control.matches(":focus-visible:not(:hover)")) return;
  const [{ top, bottom }, margin] = [control.getBoundingClientRect(), 80];
  const down = Math.min(0, top - margin) || Math.max(0, bottom + margin - innerHeight);
  if (down) editor.set({ camera: panned(editor.state.camera, 0, down) });
}

interface ControlProps {
  id: string;
  form: string;
  question: Question;
  value: Answer | undefined;
  isInvalid: boolean;
  style: object;
}

function Control({ id, form, question, value, isInvalid, style }: ControlProps) {
  const { name, type = "text", label, placeholder, required } = question;
  const change = ({ target }: ChangeEvent<HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement>) => {
    const typed = type === "checkbox" ? (target as HTMLInputElement).checked : target.value;
    fill(form, { typed: new Map(fillingOf(form).typed).set(name, typed), refusal: undefined });
  };
  const shared = {
    id,
    style,
    required,
    "data-own-input": true,
    "aria-label": label || name,
    "aria-invalid": isInvalid,
    "aria-describedby": `${id}-error`,
    onChange: change,
    onBlur: () => fill(form, { visited: new Set(fillingOf(form).visited).add(name) }),
  };
  if (type === "checkbox") return <input {...shared} type="checkbox" checked={value === true} />;
  const text = `${value ?? ""}`;
  if (type === "textarea") return <textarea {...shared} placeholder={placeholder} value={text} />;
  if (type === "select")
    return (
      <select {...shared} value={text}>
        <option value="">{placeholder || "Choose…"}</option>
        {optionsOf(question).map((option) => (
          <option key={option.value} value={option.value}>
            {("label" in option && option.label) || option.value}
          </option>
        ))}
      </select>
    );
  // A number input would hand over a typo as an empty field, and an optional one would then pass.
  const mode = type === "number" ? "decimal" : undefined;
  return (
    <input
      {...shared}
      type={type === "email" ? type : "text"}
      inputMode={mode}
      placeholder={placeholder}
      value={text}
    />
  );
}
