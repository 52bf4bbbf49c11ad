import { useDrawn } from "../useDrawn";
import { drawingOf } from "./drawings";

export const useDrawing = (subject: object) => useDrawn(JSON.stringify(subject), drawingOf);
