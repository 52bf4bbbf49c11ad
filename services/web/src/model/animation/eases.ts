import { EASE_FAMILIES } from "../../generated/model";

/* The server's canvas/animation has the same sums, with their reasons. */

export type Curve = (progress: number) => number;

/** Without those that take numbers. */
export const EASES = [
  "none",
  ...EASE_FAMILIES.flatMap((family) => ["in", "out", "inOut"].map((way) => `${family}.${way}`)),
];

const ARCS = [
  [0, 1],
  [1.5, 0.5],
  [2.25, 0.25],
  [2.625, 0.125],
] as const;

const RISES: Record<string, Curve> = {
  sine: (p) => 1 - Math.cos((p * Math.PI) / 2),
  circ: (p) => 1 - Math.sqrt(1 - p * p),
  expo: (p) => p * 2 ** (10 * (p - 1)) + (1 - p) * p ** 6,
  bounce(p) {
    const left = 2.75 * (1 - p);
    const [middle, half] = ARCS.find((arc) => left <= arc[0] + arc[1])!;
    return half * half - (left - middle) ** 2;
  },
};

export function curveOf(ease: string): Curve {
  const [name = "", listed] = ease.split(/[()]/);
  const [family = "", way] = name.split(".");
  const [first, second] = listed?.split(",").map(Number) ?? [];
  if (family === "none") return (p) => p;
  if (family === "steps") return (p) => Math.min(1, Math.floor(p * (first! + 1)) / first!);
  const power = Number(family.at(-1)) + 1;
  let rise = RISES[family] ?? ((p) => p ** power);
  if (family === "elastic") rise = elastic(first || 1, second || (way === "inOut" ? 0.45 : 0.3));
  if (family === "back") rise = (p) => p * p * (p + (first ?? 1.70158) * (p - 1));
  if (way === "inOut") return (p) => (p < 0.5 ? rise(2 * p) / 2 : 1 - rise(2 - 2 * p) / 2);
  return way === "in" ? rise : (p) => 1 - rise(1 - p);
}

function elastic(amplitude: number, period: number): Curve {
  const [reach, turn] = [Math.max(1, amplitude), (2 * Math.PI * Math.min(1, amplitude)) / period];
  return (p) => p && reach * 2 ** (10 * (p - 1)) * Math.sin(Math.asin(1 / reach) + (p - 1) * turn);
}
