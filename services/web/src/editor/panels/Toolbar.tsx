import { Image, Maximize, Minus, Plus } from "lucide-react";
import { IconButton } from "../../ui/IconButton";
import { chooseFile } from "../../ui/chooseFile";
import { addImage, zoomToFit } from "../actions";
import { zoomed } from "../camera";
import { useEditor, useEditorState } from "../context";
import { TOOLS } from "../tools";

export function Toolbar() {
  const editor = useEditor();
  const current = useEditorState((state) => state.tool);
  return (
    <div className="panel toolbar" role="toolbar" aria-label="Tools">
      {TOOLS.filter(({ writes }) => editor.canEdit || !writes).map(({ tool, label, key, icon }) => (
        <IconButton
          key={tool}
          icon={icon}
          label={label}
          shortcut={key.toUpperCase()}
          aria-pressed={tool === current}
          onClick={() => editor.set({ tool })}
        />
      ))}
      {editor.canEdit && (
        <IconButton
          icon={Image}
          label="Image"
          onClick={() => chooseFile("image/*", (file) => addImage(editor, file))}
        />
      )}
    </div>
  );
}

export function ZoomControls() {
  const editor = useEditor();
  const zoom = useEditorState((state) => state.camera.zoom);
  const by = (factor: number) => () => editor.set({ camera: zoomed(editor.state.camera, factor) });
  return (
    <div className="panel zoom" role="group" aria-label="Zoom">
      <IconButton icon={Minus} label="Zoom out" onClick={by(0.8)} />
      <button className="icon-button percent" aria-label="Reset zoom" onClick={by(1 / zoom)}>
        {Math.round(zoom * 100)}%
      </button>
      <IconButton icon={Plus} label="Zoom in" onClick={by(1.25)} />
      <IconButton icon={Maximize} label="Zoom to fit" shortcut="Shift+1" onClick={() => zoomToFit(editor)} />
    </div>
  );
}
