import { localPoints } from "../model/geometry";
import { Drawing, Stroke, trace } from "./marks";
import type { ViewProps } from "./view";

export const Line = ({ element }: ViewProps<"line">) => (
  <Drawing>
    <Stroke element={element} data={trace(element.path, localPoints(element))} fill={element.fill} />
  </Drawing>
);
