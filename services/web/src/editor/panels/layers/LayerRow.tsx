import {
  Box,
  ChevronRight,
  Circle,
  Diamond,
  Eye,
  EyeOff,
  Group,
  Hexagon,
  Image,
  Lock,
  LockOpen,
  type LucideIcon,
  MoveUpRight,
  Pencil,
  Sigma,
  Slash,
  Square,
  Table,
  Triangle,
  Type,
  Workflow,
} from "lucide-react";
import type { CSSProperties, ComponentProps, MouseEvent } from "react";
import { type Element, titleOf } from "../../../model/records";
import { DraftInput } from "../../../ui/DraftInput";
import { inWords, oneLine } from "../../../ui/words";
import { set } from "../../actions";
import type { Editor } from "../../Editor";
import { useEditor } from "../../context";
import { showElements } from "../../framing";
import type { Layer } from "./tree";

/** By a shape's form, or else by kind. */
const ICONS: Record<string, LucideIcon> = {
  shape: Square,
  ellipse: Circle,
  diamond: Diamond,
  triangle: Triangle,
  hexagon: Hexagon,
  text: Type,
  arrow: MoveUpRight,
  line: Slash,
  freehand: Pencil,
  image: Image,
  table: Table,
  math: Sigma,
  diagram: Workflow,
};

interface Props extends ComponentProps<"div"> {
  layer: Layer;
  top: number;
  isActive: boolean;
  isRenaming: boolean;
  onFold: () => void;
  onRename: () => void;
  onRenamed: (byKey: boolean) => void;
}

export function LayerRow({ layer, top, isActive, isRenaming, onFold, onRename, onRenamed, ...row }: Props) {
  const editor = useEditor();
  const { elements, children, within, siblings, index } = layer;
  const first = elements[0]!;
  const title = children ? `Group of ${elements.length}` : nameOf(editor, first);
  const Icon = children ? Group : (ICONS["shape" in first ? first.shape : ""] ?? ICONS[first.kind] ?? Box);
  const [hidden, locked] = [elements.every((one) => one.hidden), elements.every((one) => one.locked)];

  const flag = (field: string, isOn: boolean, label: string, Flag: LucideIcon) => (
    <button
      className="icon-button"
      data-small
      data-on={isOn}
      aria-label={label}
      title={label}
      tabIndex={isActive ? 0 : -1}
      disabled={!editor.canEdit}
      onClick={only(() => editor.commit(elements.map(({ id }) => set(id, { [field]: !isOn }))))}
    >
      <Flag size={14} aria-hidden />
    </button>
  );

  return (
    <div
      role="treeitem"
      aria-label={[title, locked && "locked", hidden && "hidden"].filter(Boolean).join(", ")}
      aria-level={within.length + 1}
      aria-setsize={siblings.length}
      aria-posinset={index + 1}
      data-active={isActive}
      data-hidden={hidden}
      style={{ top, "--depth": Math.min(within.length, 8) } as CSSProperties}
      {...row}
    >
      <span className="fold" onClick={children && only(onFold)}>
        {children && <ChevronRight size={14} aria-hidden />}
      </span>
      <Icon
        size={15}
        strokeWidth={1.75}
        aria-hidden
        onDoubleClick={() =>
          showElements(
            editor,
            elements.map(({ id }) => id),
          )
        }
      />
      {isRenaming ? (
        <DraftInput
          className="input"
          aria-label="Layer name"
          autoFocus
          maxLength={200}
          value={title}
          onCommit={(name) => editor.commit([set(first.id, { name: oneLine(name) })])}
          onDone={onRenamed}
        />
      ) : (
        <span className="clipped name" onDoubleClick={children ? onFold : editor.canEdit ? onRename : undefined}>
          {title}
        </span>
      )}
      {(editor.canEdit || locked) && flag("locked", locked, locked ? "Unlock" : "Lock", locked ? Lock : LockOpen)}
      {(editor.canEdit || hidden) && flag("hidden", hidden, hidden ? "Show" : "Hide", hidden ? EyeOff : Eye)}
    </div>
  );
}

/** A click that does not also select the row. */
const only = (action: () => void) => (event: MouseEvent) => (event.stopPropagation(), action());

function nameOf(editor: Editor, element: Element): string {
  if (element.name || element.text.trim()) return element.name || element.text.trim().slice(0, 80).replace(/\s+/g, " ");
  const ends = element.kind === "arrow" ? [element.from, element.to] : [];
  const [from, to] = ends.map((id) => editor.replica.records.elements.get(id ?? ""));
  if (from?.text && to?.text) return `${titleOf(from)} → ${titleOf(to)}`;
  return inWords(element.kind === "shape" ? element.shape : element.kind);
}
