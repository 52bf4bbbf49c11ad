import type { Maturity } from "../api/tokens";

/** In rising order. Each may do all that those before it may. */
export const LEVELS: Record<Maturity, { label: string; about: string; scores: string }> = {
  STUDENT: { label: "Student", about: "Reads, and shows charts and notes.", scores: "under 0.5" },
  INTERN: { label: "Intern", about: "Also shows forms, and updates what it shows.", scores: "from 0.5" },
  SUPERVISED: {
    label: "Supervised",
    about: "Draws freely, and asks before it removes what others made.",
    scores: "from 0.7",
  },
  AUTONOMOUS: { label: "Autonomous", about: "May remove and undo anyone’s work without asking.", scores: "over 0.9" },
};

/** Only to show what a score will mean. The server decides. */
export const maturityAt = (score: number): Maturity =>
  score > 0.9 ? "AUTONOMOUS" : score >= 0.7 ? "SUPERVISED" : score >= 0.5 ? "INTERN" : "STUDENT";
