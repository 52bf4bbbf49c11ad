import { Trash2 } from "lucide-react";
import { type FormEvent, useCallback, useState } from "react";
import { toast } from "sonner";
import { messageOf, post, request } from "../../api/http";
import type { Editor } from "../../editor/Editor";
import { creation, newElement, topOf } from "../../editor/actions";
import { useEditor, useEditorState } from "../../editor/context";
import { reveal } from "../../editor/framing";
import { PRESETS } from "../../generated/model";
import { generateNKeysBetween } from "fractional-indexing";
import { type Box, bounds, centreOf, clamp, encloses, roundedBox } from "../../model/geometry";
import { mainBoard } from "../../model/paper";
import { type Element, titleOf } from "../../model/records";
import { Confirm } from "../../ui/Confirm";
import { IconButton } from "../../ui/IconButton";
import { Problem } from "../../ui/Problem";
import { useLoaded } from "../../ui/useLoaded";
import { counted, oneLine } from "../../ui/words";

interface Template {
  id: string;
  name: string;
  description: string;
  orientation: keyof typeof RATIOS;
  source: "built-in" | "user";
  slots: (Box & { id: string; name: string })[];
}

const RATIOS = { portrait: 0.707, landscape: 1.414, square: 1 };
const USUAL_BOARD = { x: 0, y: 0, width: PRESETS.A4[0], height: PRESETS.A4[1] };

const activeBoard = ({ state }: Editor) => state.boards.find(({ id }) => id === state.board);
const areaOf = (editor: Editor): Box => activeBoard(editor) ?? mainBoard(editor.state.settings) ?? USUAL_BOARD;

export function Templates() {
  const editor = useEditor();
  const query = { canvas: editor.canvasId };
  const load = useCallback(
    () => request<{ templates: Template[] }>("/api/templates", { query: { canvas: editor.canvasId } }),
    [editor],
  );
  const { value, failure, reload } = useLoaded(load);
  const board = useEditorState(({ boards, board }) => boards.find(({ id }) => id === board)?.name);
  const [name, setName] = useState("");
  const [doomed, setDoomed] = useState<Template>();
  const failed = (error: unknown) => toast.error(messageOf(error));

  function save(event: FormEvent) {
    event.preventDefault();
    const template = templateOf(editor, oneLine(name));
    if (!template.slots.length) return void toast("There is nothing on this board to make slots of.");
    post("/api/templates", template, query).then(() => (setName(""), reload()), failed);
  }
  const remove = ({ id }: Template) =>
    request(`/api/templates/${encodeURIComponent(id)}`, { method: "DELETE", query }).then(reload, failed);

  return (
    <div className="templates stack">
      <p className="note">Click one to add its slots to {board ?? "the main board"}.</p>
      <Problem>{failure}</Problem>
      <ul>
        {value?.templates.map((template) => (
          <li key={template.id}>
            <button title={template.description} onClick={() => addSlots(editor, template)}>
              <Thumbnail template={template} />
              <span>{template.name}</span>
              <span className="unseen-label">, {counted(template.slots.length, "slot")}</span>
            </button>
            {template.source === "user" && (
              <IconButton small icon={Trash2} label={`Delete ${template.name}`} onClick={() => setDoomed(template)} />
            )}
          </li>
        ))}
      </ul>
      <form onSubmit={save}>
        <label className="field">
          <span>Save this board's layout as</span>
          <input className="input" value={name} maxLength={120} onChange={(event) => setName(event.target.value)} />
        </label>
        <button className="button" disabled={!name.trim()}>
          Save
        </button>
      </form>
      {doomed && (
        <Confirm
          title={`Delete the template “${doomed.name}”?`}
          action="Delete"
          onClose={() => setDoomed(undefined)}
          onConfirm={() => remove(doomed)}
        />
      )}
    </div>
  );
}

function Thumbnail({ template: { slots, orientation } }: { template: Template }) {
  const ratio = RATIOS[orientation];
  return (
    <svg viewBox={`0 0 ${ratio} 1`} aria-hidden>
      <rect className="page" width={ratio} height={1} rx={0.03} />
      {slots.map(({ id, x, y, width, height }) => (
        <rect key={id} x={x * ratio} y={y} width={width * ratio} height={height} rx={0.015} />
      ))}
    </svg>
  );
}

function addSlots(editor: Editor, { id: template, slots }: Template): void {
  const [area, top] = [areaOf(editor), topOf(editor)];
  const orders = generateNKeysBetween(top, null, slots.length);
  const added = slots.map(({ id: templateSlot, name, x, y, width, height }, at) => {
    const [across, down] = [area.width, area.height];
    const box = { x: area.x + x * across, y: area.y + y * down, width: width * across, height: height * down };
    return newElement(editor, "slot", { ...roundedBox(box), name, template, templateSlot, z: orders[at] });
  });
  editor.commit(added.map(creation));
  editor.set({ selection: [added[0]!.id] });
  reveal(
    editor,
    added.map(({ id }) => id),
  );
}

/** A slot for each slot of the active board, and for each other element that does not lie on one of those. */
function templateOf(editor: Editor, name: string) {
  const area = areaOf(editor);
  const isOnBoard = (element: Element) => {
    const [x, y] = centreOf(element);
    return encloses(area, { x, y, width: 0, height: 0 }) && !encloses(bounds(element), area) && !("points" in element);
  };
  const kept: Element[] = [];
  for (const element of editor.state.elements.filter(isOnBoard).slice(0, 1000)) {
    const isCarried = (base: Element) =>
      encloses(bounds(base), bounds(element)) || (base.kind === "slot" && element.groups.includes(base.groups[0]!));
    if (!kept.some(isCarried)) kept.push(element);
  }
  const share = (at: number, start: number, length: number) => clamp((at - start) / length, 0, 1);
  const slots = kept.map((element, at) => {
    const box = bounds(element);
    const [x, right] = [box.x, box.x + box.width].map((edge) => share(edge, area.x, area.width));
    const [y, bottom] = [box.y, box.y + box.height].map((edge) => share(edge, area.y, area.height));
    return {
      id: `slot-${at + 1}`,
      name: element.name || oneLine(titleOf(element)),
      x,
      y,
      width: right! - x!,
      height: bottom! - y!,
    };
  });
  const ratio = area.width / area.height;
  return { name, orientation: ratio < 0.95 ? "portrait" : ratio > 1.05 ? "landscape" : "square", slots };
}
