import { CodeXml, Download, Library, Play } from "lucide-react";
import { toast } from "sonner";
import { callTool } from "../../api/http";
import type { Editor } from "../../editor/Editor";
import { useEditor, useEditorState } from "../../editor/context";
import { useRecords } from "../../editor/panels/useRecords";
import { usePrepared } from "../../kinds/html/pages";
import type { Fields, Filled } from "../../model/records";
import { IconButton } from "../../ui/IconButton";
import { saveFile } from "../../ui/saveFile";
import { told } from "../../ui/told";
import { VariableControl } from "./VariableControl";
import { useDialogs } from "./dialogs";
import { importComponent } from "./library";

type Block = Filled<"html">;

const ACTION_MS = 5000;

let queue: Promise<unknown> = Promise.resolve();

/** One after another, because each rewrites a part of the code as it then is. */
function setValues(editor: Editor, id: string, values: Fields): void {
  if (editor.holdsOff()) return;
  const { canvasId } = editor;
  queue = queue.then(() => told(callTool("update_html_block", { canvasId, id, values })));
}

export function BlockProperties() {
  const selection = useEditorState((state) => state.selection);
  const element = useRecords().elements.get(selection[0] ?? "");
  const isOpen = selection.length === 1 && element?.kind === "html" && !element.locked;
  return isOpen ? <Variables key={element.id} block={element} /> : null;
}

function Variables({ block }: { block: Block }) {
  const editor = useEditor();
  const { controls, actions } = usePrepared(editor.canvasId, block) ?? { controls: [], actions: [] };
  const groups = Map.groupBy(controls, ({ name }) => (name.startsWith("--") ? "Look" : "Content"));
  const names = controls.map(({ name }) => name);
  const withFile = (use: (yaml: string) => unknown) => () => told(fileOf(editor, block).then(use));
  return (
    <div className="block-properties">
      <div className="controls block-code" role="group" aria-label="Code">
        <button type="button" className="button" onClick={() => useDialogs.setState({ code: block.id })}>
          <CodeXml size={15} aria-hidden /> Edit code
        </button>
        <IconButton
          small
          icon={Library}
          label="Save to the library"
          onClick={withFile((yaml) => importComponent(editor, yaml))}
        />
        <IconButton
          small
          icon={Download}
          label="Export as .kcomponent"
          onClick={withFile((yaml) => saveFile(new Blob([yaml]), `${block.name || "block"}.kcomponent`))}
        />
      </div>
      {["Content" as const, "Look" as const].map(
        (title) =>
          groups.has(title) && (
            <div key={title} className="controls" role="group" aria-label={title}>
              {groups.get(title)!.map((control, index) => (
                <VariableControl
                  key={control.name + index}
                  control={control}
                  write={(value) => setValues(editor, block.id, { [control.name]: value })}
                />
              ))}
            </div>
          ),
      )}
      {block.allowScripts && actions.length > 0 && (
        <div className="controls" role="group" aria-label="Actions">
          {actions.map((label, index) => (
            <button
              key={index}
              type="button"
              className="button wide"
              onClick={() => act(editor, block.id, label, names)}
            >
              <Play size={14} aria-hidden /> {label}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}

/** The frame is not trusted: it is heard once, after a click, and only about its own variables. */
function act(editor: Editor, id: string, action: string, names: string[]): void {
  const frame = document.querySelector<HTMLIFrameElement>(
    `.element[data-id="${CSS.escape(id)}"] iframe`,
  )?.contentWindow;
  if (!frame) return void toast.error("Bring the block into view first.");
  const listening = new AbortController();
  const heard = ({ source, data }: MessageEvent) => {
    if (source !== frame || !data?.acted) return;
    listening.abort();
    if (data.problems?.[0]) toast.error(`${action} failed: ${`${data.problems[0]}`.slice(0, 200)}`);
    const values = Object.entries(data.acted).filter(([name]) => names.includes(name));
    if (values.length) setValues(editor, id, Object.fromEntries(values));
  };
  addEventListener("message", heard, listening);
  setTimeout(() => listening.abort(), ACTION_MS);
  frame.postMessage({ action }, "*");
}

async function fileOf({ canvasId }: Editor, { id }: Block): Promise<string> {
  let yaml = "";
  for (let offset: number | undefined = 0; offset !== undefined;) {
    const piece: { yaml: string; nextOffset?: number } = await callTool("export_component", {
      canvasId,
      blockId: id,
      offset,
    });
    [yaml, offset] = [yaml + piece.yaml, piece.nextOffset];
  }
  return yaml;
}
