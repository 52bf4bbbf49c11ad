import type { LineFields } from "../generated/model";
import { localPoints } from "../model/geometry";
import { Drawing, stroked, trace } from "./marks";
import type { ViewProps } from "./view";

export const Line = ({ element }: ViewProps<"line">) => <Drawing marks={lineMarks(element)} />;

export const lineMarks = (line: LineFields) => [stroked(line, trace(line.path, localPoints(line)), line.fill)];
