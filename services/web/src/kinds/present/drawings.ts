import { useMemo } from "react";
import { request } from "../../api/http";
import type { Box } from "../../model/geometry";
import { recall } from "../shelf";
import { useDrawn } from "../useDrawn";
import { type Component, contentOf } from "./components";

export interface Words {
  lines: string[];
  x: number;
  y: number;
  pitch: number;
  align: "left" | "center" | "right";
  color: string;
  font: [family: string, size: number, weight: number, italic: boolean];
}
export interface Spot extends Box {
  role: "tip" | "link" | "label" | "input" | "error" | "submit" | "receipt" | "action" | "view";
  value: string;
}
export interface Drawing {
  marks: (Words | { d: string; fill: string; stroke: string; strokeWidth: number })[];
  spots: Spot[];
}

/** The server's layout of a component. */
export function useDrawing(element: Component) {
  const content = useMemo(() => {
    const { kind, name, text, width, height } = element;
    return JSON.stringify({ kind, name, text, width, height, ...Object.fromEntries(contentOf(element)) });
  }, [element]);
  return useDrawn(content, drawn);
}

const drawn = (canvasId: string, content: string) =>
  request<Drawing>(`/api/canvases/${canvasId}/cards`, { method: "POST", body: content }).catch(
    async (error) => (await recall<Drawing>(content)) ?? Promise.reject(error),
  );
