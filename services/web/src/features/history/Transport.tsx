import { ChevronLeft, ChevronRight, ChevronsLeft, ChevronsRight, Pause, Play } from "lucide-react";
import { type CSSProperties, useEffect, useEffectEvent, useState } from "react";
import { useStore } from "zustand";
import { keyOf } from "../../api/history";
import { useColors } from "../../editor/together/colors";
import { clamp } from "../../model/geometry";
import { IconButton } from "../../ui/IconButton";
import type { Past } from "./Past";
import { runsOf } from "./StepList";
import type { Step, Timeline } from "./api";

/** Each letter typed is a revision, so those within a hand's turn pass at about the pace of typing. */
const [STEP_MS, HAND_STEP_MS] = [600, 80];
const SPEEDS = [1, 4, 16];

interface Props {
  past: Past;
  timeline: Timeline;
  steps: Step[];
  isPlaying: boolean;
  setPlaying: (isPlaying: boolean) => void;
}

/** The slider, coloured by author, and the buttons that step and play. */
export function Transport({ past, timeline: { latest, names, authors }, steps, isPlaying, setPlaying }: Props) {
  const revision = useStore(past.store, (state) => state.wanted);
  const [speed, setSpeed] = useState(1);
  const colorOf = useColors();

  const pauseAt = useEffectEvent((shown: number) => {
    const [step, next] = steps.filter((each) => each.revision >= shown);
    return (step && !step.tool && step.id === next?.id ? HAND_STEP_MS : STEP_MS) / speed;
  });

  useEffect(() => {
    if (!isPlaying) return;
    let timer: number | undefined;
    let isActive = true;
    async function advance() {
      const { wanted, failure } = past.store.getState();
      if (wanted >= latest || failure) return setPlaying(false);
      await past.visit(wanted + 1);
      if (isActive) timer = setTimeout(advance, pauseAt(wanted + 1));
    }
    timer = setTimeout(advance, STEP_MS / speed);
    return () => {
      isActive = false;
      clearTimeout(timer);
    };
  }, [past, isPlaying, setPlaying, speed, latest]);

  const visit = (wanted: number) => (setPlaying(false), past.visit(clamp(wanted, 1, latest)));
  const turnEnds = runsOf(steps, ({ id }) => id).map((turn) => turn.at(-1)!.revision);
  const share = (at: number) => `${(100 * Math.max(0, at - 1)) / Math.max(1, latest - 1)}%`;
  // A band leads up to the revision that it made.
  const bands = authors.map(({ revision: at, actor }, index) => {
    const end = authors[index + 1]?.revision ?? latest + 1;
    return `${colorOf(keyOf(actor), actor.kind === "agent")} ${share(at - 1)} ${share(end - 1)}`;
  });
  return (
    <div className="panel transport" role="group" aria-label="Timeline">
      <IconButton
        icon={ChevronsLeft}
        label="Previous turn"
        onClick={() => visit(turnEnds.findLast((end) => end < revision) ?? (steps[0]?.revision ?? revision) - 1)}
      />
      <IconButton icon={ChevronLeft} label="Step back" shortcut="←" onClick={() => visit(revision - 1)} />
      <IconButton
        icon={isPlaying ? Pause : Play}
        label={isPlaying ? "Pause" : "Play"}
        onClick={() => {
          if (!isPlaying && revision >= latest) void past.go(1);
          setPlaying(!isPlaying);
        }}
      />
      <IconButton icon={ChevronRight} label="Step forward" shortcut="→" onClick={() => visit(revision + 1)} />
      <IconButton
        icon={ChevronsRight}
        label="Next turn"
        onClick={() => visit(turnEnds.find((end) => end > revision) ?? revision + 1)}
      />
      <div className="track" style={{ "--bands": `linear-gradient(to right, ${bands.join(", ")})` } as CSSProperties}>
        {names.map((named) => (
          <i key={named.revision} style={{ left: share(named.revision) }} title={named.name} />
        ))}
        <input
          type="range"
          aria-label="Revision"
          min={1}
          max={latest}
          value={revision}
          onChange={(event) => (setPlaying(false), past.go(event.target.valueAsNumber))}
        />
      </div>
      <select className="input" aria-label="Speed" value={speed} onChange={(event) => setSpeed(+event.target.value)}>
        {SPEEDS.map((times) => (
          <option key={times} value={times}>
            {times}×
          </option>
        ))}
      </select>
    </div>
  );
}
