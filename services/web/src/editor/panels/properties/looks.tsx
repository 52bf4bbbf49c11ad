import {
  AlignVerticalJustifyCenter,
  AlignVerticalJustifyEnd,
  AlignVerticalJustifyStart,
  Bold,
  Italic,
  TextAlignCenter,
  TextAlignEnd,
  TextAlignJustify,
  TextAlignStart,
  Underline,
} from "lucide-react";
import type { ReactNode } from "react";
import { inWords } from "../../../ui/words";

// Polish for the fields that are known here. Any other gets its name as a label, under Options.

/** The text styles that are on or off. They share one row. */
export const STYLE_ICONS = { bold: Bold, italic: Italic, underline: Underline, justify: TextAlignJustify };
export const LETTERING = [
  "color",
  "fontFamily",
  "fontSize",
  "fontWeight",
  ...Object.keys(STYLE_ICONS),
  "align",
  "lineHeight",
  "letterSpacing",
  "verticalAlign",
  "padding",
];

export const OTHER_SECTION = "Options";
export const SECTIONS: Record<string, string[]> = {
  Style: ["background", "fill", "stroke", "strokeStyle", "strokeWidth", "fillStyle", "roughness", "opacity", "radius"],
  [OTHER_SECTION]: [],
  Text: ["text", ...LETTERING],
  Layout: ["x", "y", "width", "height", "leastHeight", "rotation", "autoSize", "autoHeight"],
  Layer: ["name", "link", "locked", "hidden"],
};

const TITLES: Record<string, string> = { qr: "QR code", html: "HTML" };
export const titleOf = (kind: string) => TITLES[kind] ?? inWords(kind);

const LABELS: Record<string, string> = {
  color: "Text colour",
  fontFamily: "Font",
  autoSize: "Fit to text",
  avoid: "Detour",
  radius: "Corners",
  text: "Content",
  flipX: "Flip across",
  flipY: "Flip down",
  focalX: "Focus across",
  focalY: "Focus down",
  grayscale: "Greyscale",
  hueRotate: "Hue",
  saturate: "Saturation",
  shadowColor: "Shadow colour",
  shadowX: "Shadow across",
  shadowY: "Shadow down",
  showGrid: "Grid",
  showMargins: "Margins",
  tiltX: "Tilt back",
  tiltY: "Tilt sideways",
};

const LABELS_BY_KIND: Record<string, Record<string, string>> = {
  code: {
    text: "Code",
    autoSize: "Fit to code",
    autoHeight: "Fit height",
    tab: "Tab",
    lineNumbers: "Numbers",
    fill: "Background",
  },
  drawing: { data: "Path" },
  icon: { color: "Colour", fill: "Tile" },
  phone: { fill: "Screen", stroke: "Frame" },
  qr: { color: "Colour", fill: "Background", text: "Text or link" },
  window: { text: "Title", url: "Address" },
};

export const labelOf = (name: string, kind?: unknown) =>
  LABELS_BY_KIND[`${kind}`]?.[name] ?? LABELS[name] ?? inWords(name);

const line = (path: string, dashes?: string) => (
  <svg width={16} height={16} fill="none" stroke="currentColor" strokeWidth={1.75} strokeLinecap="round" aria-hidden>
    <path d={path} strokeDasharray={dashes} />
  </svg>
);
const icon = { size: 15, "aria-hidden": true };

export const PICTURES: Record<string, Record<string, ReactNode>> = {
  strokeStyle: { solid: line("M1 8h14"), dashed: line("M1 8h14", "5 4"), dotted: line("M1 8h15", "0 4.6") },
  path: { straight: line("M2 14 14 2"), curved: line("M2 14C2 6 6 2 14 2"), elbow: line("M2 14h6V2h6") },
  align: {
    left: <TextAlignStart {...icon} />,
    center: <TextAlignCenter {...icon} />,
    right: <TextAlignEnd {...icon} />,
  },
  verticalAlign: {
    top: <AlignVerticalJustifyStart {...icon} />,
    middle: <AlignVerticalJustifyCenter {...icon} />,
    bottom: <AlignVerticalJustifyEnd {...icon} />,
  },
};

const FILLS = {
  None: "none",
  White: "#ffffff",
  Red: "#ffe3e3",
  Yellow: "#fff3bf",
  Green: "#d3f9d8",
  Blue: "#d0ebff",
  Violet: "#e5dbff",
};
const INKS = {
  Black: "#1f2430",
  Grey: "#868e96",
  Red: "#e03131",
  Orange: "#f08c00",
  Green: "#2f9e44",
  Blue: "#1971c2",
  Violet: "#7048e8",
};
const SHADES = {
  Faint: "#00000026",
  Medium: "#00000059",
  Strong: "#000000a6",
  Black: "#000000",
  White: "#ffffff99",
  Blue: "#1971c299",
  Violet: "#7048e899",
};
const PAPERS = {
  White: "#ffffff",
  Grey: "#f3f4f6",
  Rose: "#fdf2f3",
  Cream: "#fdf8ec",
  Green: "#f0f9f1",
  Blue: "#eff6fd",
  Violet: "#f5f2fe",
};

export function paletteOf(name: string): Record<string, string> {
  if (name === "background") return PAPERS;
  if (name === "shadowColor") return SHADES;
  return /fill/i.test(name) ? FILLS : INKS;
}
