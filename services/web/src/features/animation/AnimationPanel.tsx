import { Download, Pause, Play, Repeat, SkipBack, Sparkles, X, ZoomIn, ZoomOut } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { setting } from "../../editor/actions";
import { useEditor, useEditorState } from "../../editor/context";
import { isForCanvas } from "../../editor/shortcuts";
import { MAX_SECONDS } from "../../generated/model";
import { IconButton } from "../../ui/IconButton";
import { Menu, MenuItem } from "../../ui/Menu";
import { Details } from "./Details";
import { Tracks } from "./Tracks";
import { PRESETS, SHORTEST, animateSelection, remove } from "./edits";
import { NumberField } from "./fields";
import { seek, togglePanel, togglePlaying, usePlayback } from "./playback";
import "./animation.css";

const MOST_ZOOM = 32;

export function AnimationPanel() {
  const editor = useEditor();
  const isPlaying = usePlayback((playback) => playback.isPlaying);
  const loops = usePlayback((playback) => playback.loops);
  const hasSelection = useEditorState(({ selection }) => selection.length > 0);
  const [zoom, setZoom] = useState(1);

  function onKeyDown(event: KeyboardEvent) {
    const [{ chosen }, target] = [usePlayback.getState(), event.target as HTMLElement];
    const isDelete = /^(Delete|Backspace)$/.test(event.key) && isForCanvas(event.nativeEvent);
    const animated = editor.replica.records.animations.get(chosen?.id ?? "")?.element;
    if (event.key === " " && target.matches("[role=slider], .tracks, .name")) togglePlaying();
    // Otherwise it would delete the element, which is selected too.
    else if (isDelete && chosen && editor.unlocked().some(({ id }) => id === animated)) remove(editor, chosen);
    else return;
    event.preventDefault();
  }

  return (
    <section className="panel animation-panel" aria-label="Animation" data-playing={isPlaying} onKeyDown={onKeyDown}>
      <header>
        <IconButton small icon={SkipBack} label="Go to the start" onClick={() => seek(0)} />
        <IconButton
          small
          icon={isPlaying ? Pause : Play}
          label={isPlaying ? "Pause" : "Play"}
          onClick={togglePlaying}
        />
        <IconButton
          small
          icon={Repeat}
          label="Loop"
          aria-pressed={loops}
          onClick={() => usePlayback.setState({ loops: !loops })}
        />
        <Clock />
        <Duration />
        {editor.canEdit && (
          <Menu
            align="start"
            button={
              <button className="button" disabled={!hasSelection}>
                <Sparkles size={14} aria-hidden /> Animate
              </button>
            }
          >
            {Object.entries(PRESETS).map(([label, preset]) => (
              <MenuItem key={label} icon={Sparkles} label={label} onSelect={() => animateSelection(editor, preset)} />
            ))}
          </Menu>
        )}
        <span className="gap" />
        <span className="zooming">
          <IconButton
            small
            icon={ZoomOut}
            label="Show more time"
            disabled={zoom === 1}
            onClick={() => setZoom(zoom / 2)}
          />
          <IconButton
            small
            icon={ZoomIn}
            label="Show less time"
            disabled={zoom === MOST_ZOOM}
            onClick={() => setZoom(zoom * 2)}
          />
        </span>
        <IconButton
          small
          icon={Download}
          label="Export the animation"
          onClick={() => usePlayback.setState({ isExporting: true, isPlaying: false })}
        />
        <IconButton small icon={X} label="Close the animation" onClick={togglePanel} />
      </header>
      <Tracks zoom={zoom} />
      <Details />
    </section>
  );
}

const Clock = () => <span className="clock">{usePlayback(({ time }) => time.toFixed(2))}</span>;

/** Left empty, the page lasts as long as what is on it. */
function Duration() {
  const editor = useEditor();
  const own = useEditorState(({ pages, page }) => pages.find(({ id }) => id === page)?.duration ?? null);
  const duration = usePlayback((playback) => playback.duration);
  const write = (to: number | null) => editor.commit([setting("pages", editor.state.page, { duration: to })]);
  return (
    <NumberField
      label="Duration"
      value={own}
      range={[SHORTEST, MAX_SECONDS]}
      step={1}
      disabled={!editor.canEdit}
      blank={{ means: `${duration}`, onClear: () => write(null) }}
      onChange={write}
    />
  );
}
