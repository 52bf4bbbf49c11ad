import { Maximize, X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { useCallback, useEffect, useEffectEvent, useMemo, useState } from "react";
import { useStore } from "zustand";
import { focusStage } from "../../editor/actions";
import { EditorContext, useEditor } from "../../editor/context";
import { zoomToFit } from "../../editor/framing";
import { useWindowSize } from "../../editor/panels/layout";
import { useHistory } from "../../editor/panels/useHistory";
import { clamp } from "../../model/geometry";
import { IconButton } from "../../ui/IconButton";
import { Problem } from "../../ui/Problem";
import { Segments } from "../../ui/Segments";
import { isDarkColor } from "../../ui/color";
import { Actions } from "./Actions";
import { Changes } from "./Changes";
import { Inspector } from "./Inspector";
import { Past } from "./Past";
import { PastStage } from "./PastStage";
import { StepList } from "./StepList";
import { Transport } from "./Transport";
import { type Timeline, compare, listSteps, readTimeline } from "./api";
import { type Opening, closeHistory } from "./opening";
import { useLatest } from "./useLatest";

/** The list holds three of these: the one with the revision shown, and those on either side. */
const BLOCK = 50;
const NO_STEPS = { steps: [], undone: [] };

export default function HistoryView({ opening }: { opening: Opening }) {
  const { canvasId } = useEditor();
  const [namings, setNamings] = useState(0);
  // oxlint-disable-next-line exhaustive-deps -- a name changes no record, so nothing else would load it
  const { value, failed } = useHistory(useCallback(() => readTimeline(canvasId), [canvasId, namings]));
  useEffect(shieldTheLiveCanvas, []);
  return (
    <Radix.Root open onOpenChange={closeHistory}>
      <Radix.Portal>
        <Radix.Content
          className="history"
          aria-describedby={undefined}
          onCloseAutoFocus={(event) => (event.preventDefault(), focusStage())}
        >
          <Radix.Title className="unseen-label">History</Radix.Title>
          {value ? (
            <Viewer opening={opening} timeline={value} onNamed={() => setNamings(namings + 1)} />
          ) : (
            <div className="notice loading">
              <p role="status">{failed ? "The history cannot be read now." : "Opening the history…"}</p>
              <Radix.Close className="button">Close</Radix.Close>
            </div>
          )}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** The editor behind listens on the window. It leaves a dialog's keys alone, but the focus can fall to the body. */
function shieldTheLiveCanvas(): () => void {
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  const stop = (event: Event) => event.target === document.body && event.stopPropagation();
  for (const name of ["paste", "cut"]) addEventListener(name, stop, options);
  addEventListener("keydown", (event) => event.key === "Escape" || stop(event), options);
  for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault(), options);
  return () => listening.abort();
}

function Viewer({ opening, timeline, onNamed }: { opening: Opening; timeline: Timeline; onNamed: () => void }) {
  const live = useEditor();
  const { canvasId } = live;
  const { latest, names } = timeline;
  const [past] = useState(() => new Past(live, opening.revision ?? latest));
  useEffect(() => () => past.editor.stop(), [past]);
  const { wanted, shown, failure } = useStore(past.store);
  const revision = shown?.revision ?? wanted;
  const size = useWindowSize();
  const isWide = size === "wide";
  const [chosenTab, setTab] = useState(opening.element && !isWide ? "call" : "turns");
  const [base, setBase] = useState<number>();
  const tab = chosenTab === "call" && isWide ? (base ? "compare" : "turns") : chosenTab;
  const [isPlaying, setPlaying] = useState(false);
  const background = useStore(past.editor.store, (state) => state.settings.background);

  useEffect(() => {
    const bottom = size === "phone" ? innerHeight * 0.36 + 110 : 0;
    past.editor.set({ covered: { left: size === "wide" ? 300 : 0, right: size === "phone" ? 0 : 300, bottom } });
    if (past.store.getState().shown) zoomToFit(past.editor);
  }, [past, size]);
  useEffect(() => {
    past.editor.set({ selection: opening.element ? [opening.element] : [] });
    void past.go(past.store.getState().wanted).then(() => opening.element || zoomToFit(past.editor));
  }, [past, opening]);

  const after = Math.max(0, Math.floor(wanted / BLOCK - 1) * BLOCK);
  const steps = useSteps(canvasId, after, Math.min(after + 3 * BLOCK, latest));
  const comparison = useLatest(
    useCallback(async () => (base ? compare(canvasId, base, revision) : undefined), [canvasId, base, revision]),
  );

  const within = (asked: number) => clamp(asked, 1, latest);
  const visit = (asked: number) => (setPlaying(false), void past.visit(within(asked)));
  function choose(chosen: string) {
    setTab(chosen);
    if (chosen !== "call") setBase(chosen === "compare" ? (base ?? within(revision - 1)) : undefined);
  }
  // On the window, since the focus falls to the dialog itself whenever a control goes away.
  const stepByKey = useEffectEvent(({ key, target, defaultPrevented }: KeyboardEvent) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const isFree = target instanceof Element && target.closest(".history") && !target.closest("input, select, pre");
    if (by && isFree && !defaultPrevented) visit(wanted + by);
  });
  useEffect(() => {
    addEventListener("keydown", stepByKey);
    return () => removeEventListener("keydown", stepByKey);
  }, []);

  const inspector = shown && <Inspector past={past} {...shown} steps={steps.steps} onPick={visit} />;
  const isDarkPaper = useMemo(() => isDarkColor(background), [background]);
  const tabs = { turns: "Turns", compare: "Compare", ...(!isWide && { call: "Call" }) };
  return (
    <div className="viewer" data-dark-paper={isDarkPaper} data-revision={shown?.revision}>
      <EditorContext value={past.editor}>
        {shown && <PastStage touched={shown.details.ids} differences={base ? comparison?.differences : undefined} />}
      </EditorContext>
      <header className="top-bar">
        <div className="panel">
          <IconButton icon={X} label="Close the history" shortcut="Esc" onClick={closeHistory} />
          <p className="position clipped" role="status" aria-live={isPlaying ? "off" : "polite"}>
            <strong>
              <span className="roomy">Revision</span> {wanted.toLocaleString("en")}
            </strong>{" "}
            <span className="muted">of {latest.toLocaleString("en")}</span>
          </p>
          {names.length > 0 && <Names names={names} revision={wanted} onPick={visit} />}
          <Pages past={past} />
          <IconButton icon={Maximize} label="Zoom to fit" onClick={() => zoomToFit(past.editor)} />
        </div>
        <div className="panel" onPointerDown={() => setPlaying(false)}>
          <Actions
            revision={wanted}
            latest={latest}
            name={names.find((named) => named.revision === wanted)?.name ?? ""}
            onNamed={onNamed}
          />
        </div>
      </header>
      {isWide && <aside className="panel inspector">{inspector}</aside>}
      <section className="panel listing" aria-label="Revisions">
        <Segments
          label="Show"
          choices={Object.entries(tabs).map(([value, label]) => ({ value, label }))}
          value={tab}
          onChange={choose}
        />
        <Problem>{failure}</Problem>
        {tab === "call" ? (
          <div className="inspector">{inspector}</div>
        ) : base ? (
          <Changes
            {...{ base, revision: wanted, comparison }}
            onBase={(asked) => setBase(within(asked))}
            onRevision={visit}
            onPick={(difference) => past.show(difference)}
          />
        ) : (
          <StepList {...steps} timeline={timeline} revision={wanted} onPick={visit} />
        )}
      </section>
      <Transport {...{ past, timeline, isPlaying, setPlaying }} steps={steps.steps} />
    </div>
  );
}

function useSteps(canvas: string, after: number, end: number) {
  const load = useCallback(() => listSteps(canvas, after, end - after), [canvas, after, end]);
  return useLatest(load) ?? NO_STEPS;
}

function Names(props: { names: Timeline["names"]; revision: number; onPick: (revision: number) => void }) {
  const { names, revision, onPick } = props;
  const value = names.some((named) => named.revision === revision) ? revision : "";
  return (
    <select aria-label="Named revisions" value={value} onChange={(event) => onPick(+event.target.value)}>
      <option value="" disabled>
        Named…
      </option>
      {names.map((named) => (
        <option key={named.revision} value={named.revision}>
          {named.name}
        </option>
      ))}
    </select>
  );
}

function Pages({ past }: { past: Past }) {
  const { pages, page } = useStore(past.editor.store);
  if (pages.length < 2) return null;
  return (
    <select aria-label="Page" value={page} onChange={(event) => past.turnTo(event.target.value)}>
      {pages.map(({ id, name }) => (
        <option key={id} value={id}>
          {name || id}
        </option>
      ))}
    </select>
  );
}
