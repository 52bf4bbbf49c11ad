import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp, Layers as LayersIcon } from "lucide-react";
import { type DragEvent, type KeyboardEvent, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { clamp } from "../../../model/geometry";
import { Empty } from "../../../ui/Empty";
import { IconButton } from "../../../ui/IconButton";
import { counted } from "../../../ui/words";
import { useEditor, useEditorState } from "../../context";
import { showElements } from "../../framing";
import { CommandButton } from "../CommandButton";
import { useRecords } from "../useRecords";
import { LayerRow } from "./LayerRow";
import { Listing } from "./Listing";
import { type Layer, groupKey, layersOf, placing, rowsOf } from "./tree";
import "./layers.css";

const ROW_HEIGHT = 32;
const DRAG_TYPE = "application/x-impasto-layers";

const idsOf = (layers: Layer[]) => [...new Set(layers.flatMap(({ elements }) => elements.map(({ id }) => id)))];

/** The page's elements from front to back. Only the rows in sight exist. */
export function Layers() {
  const editor = useEditor();
  const records = useRecords();
  const [page, selection] = [useEditorState((state) => state.page), useEditorState((state) => state.selection)];
  const [open, setOpen] = useState<ReadonlySet<string>>(new Set());
  const [activeKey, setActiveKey] = useState<string>();
  const [renaming, setRenaming] = useState<string>();
  const [drop, setDrop] = useState<{ key: string; side: "front" | "back" }>();
  const list = useRef<HTMLDivElement>(null);

  const listing = useMemo(() => new Listing(editor.replica, page), [editor, page]);
  useLayoutEffect(() => listing.watch(), [listing]);
  const { elements } = listing;
  const rows = useMemo(() => rowsOf(layersOf(elements), open), [elements, open]);
  const selected = useMemo(() => new Set(selection), [selection]);
  const isSelected = (layer: Layer) => layer.elements.every(({ id }) => selected.has(id));

  // The row that the keys act on: the one last chosen here or, after a selection on the canvas, the first of that.
  const holdsSelection = (layer: Layer) =>
    isSelected(layer) || (!open.has(layer.key) && layer.elements.some(({ id }) => selected.has(id)));
  const chosen = rows.findIndex(({ key }) => key === activeKey);
  const at =
    rows[chosen] && (!selected.size || holdsSelection(rows[chosen]))
      ? chosen
      : selected.size
        ? rows.findIndex(holdsSelection)
        : -1;
  const active = rows[at];

  // oxlint-disable-next-line react/incompatible-library -- This project does not use React's compiler.
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => list.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
  });
  // Follow the active row when it is chosen or moved, but not when others' edits shift it while the list is scrolled.
  const depth = active?.elements[0]?.z;
  const shownAt = useRef(at);
  shownAt.current = at;
  useEffect(
    () => void (shownAt.current >= 0 && virtual.scrollToIndex(shownAt.current)),
    [virtual, selection, active?.key, depth],
  );

  function choose(index: number, keys: { shiftKey?: boolean; ctrlKey?: boolean; metaKey?: boolean } = {}) {
    const layer = rows[index];
    if (!layer) return;
    const own = new Set(idsOf([layer]));
    let next = [...own];
    if (keys.ctrlKey || keys.metaKey) {
      next = isSelected(layer) ? selection.filter((id) => !own.has(id)) : [...selection, ...own];
    } else if (keys.shiftKey && active) {
      const between = rows.slice(Math.min(at, index), Math.max(at, index) + 1);
      next = [...selection, ...idsOf(between.filter((row) => row === layer || !open.has(row.key)))];
    }
    setActiveKey(layer.key);
    editor.set({ selection: [...new Set(next)] });
  }

  const toggle = ({ key }: Layer) =>
    setOpen(new Set(open.has(key) ? [...open].filter((other) => other !== key) : [...open, key]));
  const place = (target: Layer, side: "front" | "back") => editor.commit(placing(elements, selected, target, side));
  const neighbour = (by: 1 | -1) => {
    const ahead = by > 0 ? active?.siblings.slice(active.index + 1) : active?.siblings.slice(0, active.index).reverse();
    return selected.size ? ahead?.find((layer) => !isSelected(layer)) : undefined;
  };
  const step = (by: 1 | -1) => neighbour(by) && place(neighbour(by)!, by > 0 ? "back" : "front");

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== list.current || event.ctrlKey || event.metaKey) return;
    const go = (index: number) => choose(clamp(index, 0, rows.length - 1), event);
    const parent = () => rows.findIndex(({ key }) => key === groupKey(active?.within ?? []));
    const rename = () => active && (active.children ? toggle(active) : editor.canEdit && setRenaming(active.key));
    const action = {
      ArrowDown: () => (event.altKey ? step(1) : go(at + 1)),
      ArrowUp: () => (event.altKey ? step(-1) : go(at - 1)),
      ArrowRight: () => active?.children && (open.has(active.key) ? go(at + 1) : toggle(active)),
      ArrowLeft: () => (active && open.has(active.key) ? toggle(active) : choose(parent())),
      PageDown: () => go(at + 15),
      PageUp: () => go(at - 15),
      Home: () => go(0),
      End: () => go(rows.length),
      Enter: rename,
      F2: rename,
      " ": () => showElements(editor, selection),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }

  function dragging(layer: Layer, index: number) {
    const sideOf = ({ currentTarget, clientY }: DragEvent) =>
      clientY < currentTarget.getBoundingClientRect().top + ROW_HEIGHT / 2 ? "front" : "back";
    const ours = (handle: (event: DragEvent) => void) => (event: DragEvent) =>
      event.dataTransfer.types.includes(DRAG_TYPE) && (event.preventDefault(), event.stopPropagation(), handle(event));
    // Below an open group's own row is the top of that group.
    const dropOn = (side: "front" | "back") =>
      side === "back" && open.has(layer.key) ? place(layer.children![0]!, "front") : place(layer, side);
    return {
      draggable: editor.canEdit && renaming !== layer.key,
      onDragStart: (event: DragEvent) => (
        event.dataTransfer.setData(DRAG_TYPE, ""),
        isSelected(layer) || choose(index)
      ),
      onDragOver: ours((event) => setDrop({ key: layer.key, side: sideOf(event) })),
      onDrop: ours((event) => (dropOn(sideOf(event)), setDrop(undefined))),
      onDragEnd: () => setDrop(undefined),
    };
  }

  if (!rows.length) {
    return (
      <Empty icon={LayersIcon} title="This page is empty">
        Whatever is drawn on it is listed here, from front to back.
      </Empty>
    );
  }
  const items = virtual.getVirtualItems();
  return (
    <>
      <div
        ref={list}
        className="layers"
        role="tree"
        aria-label="Layers"
        aria-multiselectable
        aria-activedescendant={items.some(({ index }) => index === at) ? `layer-${at}` : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div role="none" style={{ height: virtual.getTotalSize() }}>
          {items.map(({ index, start }) => {
            const layer = rows[index]!;
            return (
              <LayerRow
                key={layer.key}
                id={`layer-${index}`}
                layer={{ ...layer, elements: layer.elements.map((one) => records.elements.get(one.id) ?? one) }}
                top={start}
                isActive={index === at}
                isRenaming={renaming === layer.key}
                aria-selected={isSelected(layer)}
                aria-expanded={layer.children && open.has(layer.key)}
                data-drop={drop?.key === layer.key ? drop.side : undefined}
                onClick={(event) => choose(index, event)}
                onFold={() => toggle(layer)}
                onRename={() => setRenaming(layer.key)}
                onRenamed={(byKey) => (byKey && list.current?.focus(), setRenaming(undefined))}
                {...dragging(layer, index)}
              />
            );
          })}
        </div>
      </div>
      <div className="list-footer">
        <span className="note">{counted(elements.length, "element")}</span>
        {editor.canEdit && (
          <>
            <IconButton
              small
              icon={ArrowUp}
              label="Move up"
              shortcut="Alt+↑"
              disabled={!neighbour(-1)}
              onClick={() => step(-1)}
            />
            <IconButton
              small
              icon={ArrowDown}
              label="Move down"
              shortcut="Alt+↓"
              disabled={!neighbour(1)}
              onClick={() => step(1)}
            />
            <CommandButton id="group" />
            <CommandButton id="ungroup" />
          </>
        )}
      </div>
    </>
  );
}
