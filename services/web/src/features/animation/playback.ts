import { create } from "zustand";
import type { Animation } from "../../model/animation/timeline";
import { clamp } from "../../model/geometry";
import type { Element, Fields } from "../../model/records";

/** An animation, or one of its keyframes by its percentage. */
export interface Chosen {
  id: string;
  percentage?: number;
}

interface Playback {
  /** While the panel is open, the stage shows the page at the playhead. Otherwise it shows it at rest. */
  isOpen: boolean;
  isPlaying: boolean;
  loops: boolean;
  time: number;
  duration: number;
  /** This page's elements, from back to front, and their animations, as a drag in the timeline has them. */
  elements: Element[];
  animations: Map<string, Animation[]>;
  /** What that drag has changed. Nothing is written until it ends. */
  draft: { elements?: Record<string, Fields>; animations?: Record<string, Fields> };
  chosen: Chosen | null;
  isExporting: boolean;
}

export const usePlayback = create<Playback>(() => ({
  isOpen: false,
  isPlaying: false,
  loops: true,
  time: 0,
  duration: 0,
  elements: [],
  animations: new Map(),
  draft: {},
  chosen: null,
  isExporting: false,
}));

export function seek(time: number): void {
  usePlayback.setState(({ duration }) => ({ time: clamp(time, 0, duration), isPlaying: false }));
}

export function togglePlaying(): void {
  usePlayback.setState({ isOpen: true });
  usePlayback.setState(({ isPlaying, time, duration }) => ({
    isPlaying: !isPlaying,
    time: !isPlaying && time >= duration ? 0 : time,
  }));
}

export function togglePanel(): void {
  usePlayback.setState(({ isOpen }) => ({ isOpen: !isOpen, isPlaying: false }));
}
