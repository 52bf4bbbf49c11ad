import { useEffect } from "react";
import { create } from "zustand";
import { request } from "../api/http";
import { useEditor } from "./context";

export const ROLES = ["heading", "body", "code"] as const;
export const VARIANTS = ["primary", "light", "dark", "mark"] as const;

export interface Logo {
  id: string;
  name: string;
  variant: (typeof VARIANTS)[number];
  /** The hash of its image. */
  src: string;
  width: number;
  height: number;
}

export interface Kit {
  name: string;
  colors: { name: string; value: string }[];
  fonts: { [Role in (typeof ROLES)[number]]?: { family: string } };
  logos: Logo[];
  notes: string;
}

const FRESH_MS = 2000;
const useStored = create<{ kit?: Kit; mayChange?: boolean }>(() => ({}));
let [askedAt, questions] = [0, 0];

export const currentKit = () => useStored.getState().kit!;

export async function loadKit(canvas: string): Promise<void> {
  askedAt = Date.now();
  const question = ++questions;
  const answer = await request<{ kit: Kit; mayChange: boolean }>("/api/brand", { query: { canvas } }).catch(() => {});
  if (answer && question === questions && JSON.stringify(answer) !== JSON.stringify(useStored.getState()))
    useStored.setState(answer, true);
}

/** The kit is no part of the canvas, so it is asked for: when a picker appears or, with `follows`, all the time. */
export function useKit(follows = false) {
  const { canvasId, canEdit } = useEditor();
  useEffect(() => {
    if (!canEdit) return;
    if (Date.now() - askedAt > FRESH_MS) void loadKit(canvasId);
    const timer = follows ? setInterval(() => document.hidden || void loadKit(canvasId), FRESH_MS) : undefined;
    return () => clearInterval(timer);
  }, [canvasId, canEdit, follows]);
  return useStored();
}
