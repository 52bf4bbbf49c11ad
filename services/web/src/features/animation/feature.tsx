import { Clapperboard, Film, Play, Sparkles } from "lucide-react";
import { Suspense, lazy } from "react";
import type { Editor } from "../../editor/Editor";
import { registerCommands } from "../../editor/commands/registry";
import type { Feature } from "../../editor/features";
import { zoomToFit } from "../../editor/framing";
import { CommandItem } from "../../editor/panels/CommandButton";
import { useLayout } from "../../editor/panels/layout";
import { IconButton } from "../../ui/IconButton";
import { PRESETS, animateSelection } from "./edits";
import { Player } from "./Player";
import { togglePanel, togglePlaying, usePlayback } from "./playback";

const AnimationPanel = lazy(async () => ({ default: (await import("./AnimationPanel")).AnimationPanel }));
const FilmDialog = lazy(async () => ({ default: (await import("./FilmDialog")).FilmDialog }));

/** The panel's height in animation.css, and the toolbar over it. */
const coveredHeight = () => Math.min(250, innerHeight * 0.38) + 72;

function start(editor: Editor): void {
  void new Player(editor);
  const keepClear = () => {
    const { covered } = editor.state;
    if (usePlayback.getState().isOpen && (covered.bottom ?? 0) < coveredHeight())
      editor.set({ covered: { ...covered, bottom: coveredHeight() } });
  };
  editor.store.subscribe(({ covered }, before) => covered !== before.covered && keepClear());
  usePlayback.subscribe(({ isOpen }, before) => {
    if (isOpen === before.isOpen) return;
    useLayout.setState({}); // The layout then says again what its own panels cover.
    if (isOpen) zoomToFit(editor);
  });
  const group = "Animation";
  registerCommands(
    {
      id: "animation.panel",
      label: "Animation",
      group,
      icon: Clapperboard,
      keys: ["Shift+M"],
      checked: () => usePlayback.getState().isOpen,
      run: togglePanel,
    },
    {
      id: "animation.play",
      label: "Play or pause the animation",
      group,
      icon: Play,
      keys: ["Shift+P"],
      run: togglePlaying,
    },
    {
      id: "animation.export",
      label: "Export the animation…",
      group,
      icon: Film,
      run: () => usePlayback.setState({ isExporting: true, isPlaying: false }),
    },
    ...Object.entries(PRESETS).map(([label, preset]) => ({
      id: `animation.${label}`,
      label: `Animate: ${label.toLowerCase()}`,
      group,
      icon: Sparkles,
      writes: true,
      enabled: () => editor.unlocked().length > 0,
      run: () => animateSelection(editor, preset),
    })),
  );
}

function Panels() {
  const [isOpen, isExporting] = [usePlayback((now) => now.isOpen), usePlayback((now) => now.isExporting)];
  return (
    <>
      <Suspense>{isOpen && <AnimationPanel />}</Suspense>
      <Suspense>{isExporting && <FilmDialog onClose={() => usePlayback.setState({ isExporting: false })} />}</Suspense>
    </>
  );
}

const TopBarButtons = () => (
  <span className="roomy">
    <IconButton
      icon={Clapperboard}
      label="Animation"
      aria-pressed={usePlayback(({ isOpen }) => isOpen)}
      onClick={togglePanel}
    />
  </span>
);

const MenuItems = () => <CommandItem id="animation.panel" />;

export default { start, Panels, TopBarButtons, MenuItems } satisfies Feature;
