import type { Box } from "../../model/geometry";

export const placeOf = ({ x, y, width, height }: Box) => ({ left: x, top: y, width, height });
