import { type MouseEvent, memo, useDeferredValue, useMemo } from "react";
import { EFFECT_FIELDS } from "../../../model/effects";
import { counted } from "../../../ui/words";
import { Slot } from "../../Slot";
import { focusStage } from "../../actions";
import { useEditorState } from "../../context";
import { useRecords } from "../useRecords";
import { Arrange } from "./Arrange";
import { BlockControls } from "./BlockControls";
import { CanvasSettings } from "./CanvasSettings";
import { Controls } from "./Control";
import { Effects } from "./Effects";
import { type Field, OPEN_WHILE_LOCKED, type Subject, fieldsOf } from "./fields";
import { OTHER_SECTION, SECTIONS, titleOf } from "./looks";
import "./properties.css";

/** The fields of what is selected or, with nothing selected, of the canvas. */
export function Properties() {
  const records = useRecords();
  // Deferred, so that the first frame of a drag or each frame of a marquee does not wait for this panel.
  const selection = useDeferredValue(useEditorState((state) => state.selection));
  const subjects = useMemo(
    () =>
      selection.flatMap((id): Subject[] => {
        const record = records.elements.get(id);
        return record && !record.removed ? [{ root: "elements", record: record as never }] : [];
      }),
    [records, selection],
  );
  const title = subjects.length > 1 ? counted(subjects.length, "element") : titleOf(`${subjects[0]?.record.kind}`);
  return (
    <section className="panel properties" aria-label="Properties" onClick={handBack}>
      <h2>{subjects.length ? title : "Canvas"}</h2>
      <div className="scrolling">
        {subjects.length ? (
          <KeptSections key={`${selection[0]} ${selection.length}`} subjects={subjects} />
        ) : (
          <CanvasSettings />
        )}
        <Slot name={subjects.length ? "SelectionProperties" : "CanvasProperties"} />
      </div>
    </section>
  );
}

/** After a click on a swatch, the arrow keys should nudge the selection, not pick the next swatch. */
function handBack({ detail, target }: MouseEvent): void {
  const isByPointer = detail > 0;
  if (isByPointer && (target as Element).closest("[role=radio], [role=checkbox], [type=checkbox]")) focusStage();
}

function Sections({ subjects }: { subjects: Subject[] }) {
  const isLocked = subjects.every(({ record }) => record.locked);
  const fields = fieldsOf(subjects).filter(({ name }) => {
    if (subjects.length > 1 && (name === "text" || name === "name")) return false;
    return !isLocked || OPEN_WHILE_LOCKED.includes(name);
  });
  return (
    <>
      {isLocked && <p className="note">Unlock it to change it.</p>}
      {!isLocked && <Arrange />}
      {!isLocked && <BlockControls elements={subjects.map(({ record }) => record as never)} />}
      {inSections(fields.filter(({ name }) => !EFFECT_FIELDS.includes(name))).map(([title, fields]) => (
        <div key={title} className="controls" role="group" aria-label={title}>
          <Controls fields={fields} />
        </div>
      ))}
      {!isLocked && <Effects subjects={subjects} fields={fields} />}
    </>
  );
}

/** An edit to something that is not selected changes nothing here. */
const KeptSections = memo(
  Sections,
  ({ subjects: old }, { subjects }) =>
    old.length === subjects.length && old.every(({ record }, index) => record === subjects[index]!.record),
);

function inSections(fields: Field[]): [string, Field[]][] {
  const placed = Object.values(SECTIONS).flat();
  const others = fields.filter(({ name }) => !placed.includes(name));
  const named = (names: string[]) => names.flatMap((name) => fields.filter((field) => field.name === name));
  return Object.entries(SECTIONS)
    .map(([title, names]): [string, Field[]] => [title, title === OTHER_SECTION ? others : named(names)])
    .filter(([, found]) => found.length);
}
