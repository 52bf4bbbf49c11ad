import { ArrowLeftRight, CornerDownRight, Minus, Spline, Undo2, Waypoints } from "lucide-react";
import { jointsOf } from "../../model/paths";
import type { Arrow, Element } from "../../model/records";
import { rerouted } from "../../model/routing";
import type { Editor } from "../Editor";
import { add, change, newElement } from "../actions";
import { isBindable, through } from "../gestures/paths";
import type { Command } from "./registry";

const arrows = (editor: Editor) => editor.unlocked().filter((element) => element.kind === "arrow");

const changeArrows = (editor: Editor, fields: (arrow: Arrow) => object) =>
  change(editor, arrows(editor), (element) => ({ ...fields(element as Arrow) }));

/** An arrow from each element to the next. */
export function connect(editor: Editor, chain: Element[]): void {
  const made = chain
    .slice(1)
    .map(({ id }, index) => newElement(editor, "arrow", { from: chain[index]!.id, to: id }) as Arrow);
  add(
    editor,
    made.map((arrow) => rerouted(arrow, (id) => editor.element(id))),
  );
}

const PATHS = [
  ["straight", "Straight", Minus],
  ["curved", "Curved", Spline],
  ["elbow", "Elbow", CornerDownRight],
] as const;

const onArrows = {
  group: "Arrow",
  writes: true,
  place: "submenu",
  enabled: (editor: Editor) => arrows(editor).length > 0,
} as const;

export const ARROWS: Command[] = [
  {
    id: "connect",
    label: "Connect with an arrow",
    group: "Edit",
    icon: Waypoints,
    keys: ["Shift+A"],
    writes: true,
    place: "menu",
    enabled: (editor) => editor.selected().some(isBindable),
    run(editor) {
      const chain = editor.selected().filter(isBindable);
      if (chain.length > 1) connect(editor, chain);
      else editor.set({ dialog: "connect" });
    },
  },
  ...PATHS.map(([path, label, icon]): Command => ({
    ...onArrows,
    id: `path.${path}`,
    label: `${label} arrow`,
    icon,
    checked: (editor) => arrows(editor).every((arrow) => arrow.path === path),
    run: (editor) => changeArrows(editor, () => ({ path })),
  })),
  {
    ...onArrows,
    id: "reverse",
    label: "Reverse arrow",
    icon: ArrowLeftRight,
    run: (editor) =>
      changeArrows(editor, ({ from, to, fromAnchor, toAnchor, waypoints }) => ({
        from: to,
        to: from,
        fromAnchor: toAnchor,
        toAnchor: fromAnchor,
        waypoints: waypoints.toReversed(),
      })),
  },
  {
    ...onArrows,
    id: "unbend",
    label: "Remove bends",
    icon: Undo2,
    enabled: (editor) => arrows(editor).some((arrow) => jointsOf(arrow).length > 2),
    run: (editor) => changeArrows(editor, (arrow) => through(arrow, [jointsOf(arrow)[0]!, jointsOf(arrow).at(-1)!])),
  },
];
