import { Blocks, CodeXml } from "lucide-react";
import type { Editor } from "../../editor/Editor";
import { add, newElement } from "../../editor/actions";
import { registerCommands } from "../../editor/commands/registry";
import type { Feature } from "../../editor/features";
import type { Point } from "../../model/records";
import { BlockProperties } from "./BlockProperties";
import { CodeDialog } from "./CodeDialog";
import { Gallery } from "./Gallery";
import { useDialogs } from "./dialogs";
import "./html-panels.css";

const EXAMPLE = {
  width: 400,
  height: 200,
  html: '<div class="card"><b id="title"></b></div>\n',
  css: `:root {
  /* @type:color */
  --surface: #eef2ff;
  /* @type:color */
  --ink: #3730a3;
  /* @type:number min:0 max:80 step:1 unit:px */
  --radius: 24px;
}
.card {
  display: grid;
  place-items: center;
  height: 100%;
  border-radius: var(--radius);
  background: var(--surface);
  color: var(--ink);
  font-size: 40px;
}
`,
  js: '// @var title:string = "Hello"\ndocument.getElementById("title").textContent = title;\n',
};

function insert(editor: Editor, [x, y]: Point): void {
  const corner = { x: Math.round(x - EXAMPLE.width / 2), y: Math.round(y - EXAMPLE.height / 2) };
  add(editor, [newElement(editor, "html", { ...EXAMPLE, ...corner })]);
}

const shared = { group: "Insert", writes: true, place: "insert" } as const;

registerCommands(
  { ...shared, id: "insert.html", label: "HTML block", icon: CodeXml, run: insert },
  {
    ...shared,
    id: "insert.component",
    label: "Component…",
    icon: Blocks,
    run: () => useDialogs.setState({ gallery: true }),
  },
);

function Panels() {
  const { gallery, code } = useDialogs();
  return (
    <>
      {gallery && <Gallery onClose={() => useDialogs.setState({ gallery: false })} />}
      {code && <CodeDialog id={code} onClose={() => useDialogs.setState({ code: null })} />}
    </>
  );
}

export default { Panels, SelectionProperties: BlockProperties } satisfies Feature;
