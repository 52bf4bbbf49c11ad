import { type Box, type Placed, bounds, centreOf } from "./geometry";

/**
 * Many elements that a gesture moves, stretches or turns as one picture. They are not copied for each frame, so it
 * costs the same however many they are.
 */
export interface Lifted {
  ids: ReadonlySet<string>;
  /** From where they rest to where they show. It shears none of them. */
  matrix: DOMMatrixReadOnly;
}

/** How many times as wide and as high things become. */
export const stretchOf = ({ a, b, c, d }: DOMMatrixReadOnly) => [Math.hypot(a, b), Math.hypot(c, d)] as const;

export const turnOf = ({ a, b }: DOMMatrixReadOnly) => (Math.atan2(b, a) * 180) / Math.PI;

export function transformed<Item extends Placed>(item: Item, matrix: DOMMatrixReadOnly): Item {
  const [[sx, sy], [x, y]] = [stretchOf(matrix), centreOf(item)];
  const isSideways = Math.abs(item.rotation % 180) === 90;
  const [width, height] = [item.width * (isSideways ? sy : sx), item.height * (isSideways ? sx : sy)];
  const centre = matrix.transformPoint({ x, y });
  const rotation = item.rotation + turnOf(matrix);
  return { ...item, x: centre.x - width / 2, y: centre.y - height / 2, width, height, rotation };
}

/** Where the lifted elements that show in a region rest. */
export const sourceOf = (region: Box, { matrix }: Lifted) =>
  bounds(transformed({ ...region, rotation: 0 }, matrix.inverse()));
