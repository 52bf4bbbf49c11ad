import { Package } from "lucide-react";
import { downloadBundle } from "../../api/bundles";
import { useEditor } from "../../editor/context";
import type { Feature } from "../../editor/features";
import { MenuItem } from "../../ui/Menu";

function MenuItems() {
  const editor = useEditor();
  const save = () => downloadBundle(editor.canvasId, editor.state.settings.name);
  return editor.canEdit && <MenuItem icon={Package} label="Save as a bundle" onSelect={save} />;
}

export default { MenuItems } satisfies Feature;
