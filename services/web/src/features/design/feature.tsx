import { Ratio } from "lucide-react";
import { registerCommands } from "../../editor/commands/registry";
import type { Feature } from "../../editor/features";
import { usePreferences } from "../../editor/preferences";
import { BackdropControls } from "./BackdropControls";
import { Backdrop, Veil } from "./Backdrop";
import { GuideControls, Guides } from "./Guides";
import { runErrands } from "./errands";
import "./insert";
import "./design.css";

registerCommands({
  id: "keepAspect",
  label: "Keep proportions when resizing",
  group: "View",
  icon: Ratio,
  place: "submenu",
  writes: true,
  checked: () => usePreferences.getState().keepAspect,
  run: () => usePreferences.setState(({ keepAspect }) => ({ keepAspect: !keepAspect })),
});

const CanvasProperties = () => (
  <>
    <BackdropControls />
    <GuideControls />
  </>
);

export default {
  start: runErrands,
  Under: Backdrop,
  Over: Veil,
  Overlay: Guides,
  CanvasProperties,
} satisfies Feature;
