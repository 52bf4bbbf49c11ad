import { Dialog } from "../../ui/Dialog";
import { useEditor, useEditorState } from "../context";
import { spelled } from "../shortcuts";
import { Palette } from "./Palette";
import { allCommands } from "./registry";
import { ARROW_KEYS } from "./steering";
import "./commands.css";

const WITH_POINTER = [
  { label: "Pan", keys: "Space+Drag" },
  { label: "Zoom", keys: "Mod+Wheel" },
  { label: "Drag a copy", keys: "Alt+Drag" },
  { label: "Keep to an axis, angle or proportion", keys: "Shift+Drag" },
  { label: "Neither snap nor bind", keys: "Mod+Drag" },
  { label: "Select inside a group", keys: "Mod+Click" },
];

export function Dialogs() {
  const dialog = useEditorState((state) => state.dialog);
  return dialog === "shortcuts" ? (
    <Shortcuts />
  ) : (
    dialog && <Palette key={dialog} isConnecting={dialog === "connect"} />
  );
}

function Shortcuts() {
  const editor = useEditor();
  const rows = [
    ...allCommands().flatMap(({ group, label, keys, writes }) =>
      keys && (editor.canEdit || !writes) ? { group, label, keys: keys[0]! } : [],
    ),
    ...ARROW_KEYS.map((row) => ({ ...row, group: "Arrow keys" })),
    ...WITH_POINTER.map((row) => ({ ...row, group: "With the pointer" })),
  ];
  return (
    <Dialog title="Keyboard shortcuts" width={940} onClose={() => editor.set({ dialog: null })}>
      <div className="shortcuts">
        {[...Map.groupBy(rows, ({ group }) => group)].map(([group, members]) => (
          <section key={group}>
            <h3>{group}</h3>
            <dl>
              {members.map(({ label, keys }) => (
                <div key={label}>
                  <dt>{label}</dt>
                  <dd>
                    <kbd>{spelled(keys)}</kbd>
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
