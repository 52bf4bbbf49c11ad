import type { LineFields } from "../generated/model";
import { localPoints } from "../model/geometry";
import { Drawing, type Mark, stroked, trace } from "./marks";
import { handOf, isSketched, sketchedLine } from "./sketch";
import type { ViewProps } from "./view";

export const Line = ({ element }: ViewProps<"line">) => <Drawing marks={lineMarks(element)} />;

export function lineMarks(line: LineFields): Mark[] {
  const points = localPoints(line);
  if (!isSketched(line)) return [stroked(line, trace(line.path, points), line.fill)];
  return sketchedLine(line.path, points, handOf(line, line.path === "curved", points));
}
