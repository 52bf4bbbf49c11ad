import { toast } from "sonner";
import { Refusal, messageOf } from "../api/http";

/** Tells the person of a refusal, and of what a call could not do in full. */
export async function told<Answer>(work: Promise<Answer>): Promise<Answer | undefined> {
  try {
    const answer = await work;
    const { hints, warnings } = (answer ?? {}) as { hints?: unknown[]; warnings?: unknown[] };
    const notes = [...(hints ?? []), ...(warnings ?? [])].filter((note) => typeof note === "string");
    if (notes.length) toast.warning(notes.slice(0, 4).join(" "));
    return answer;
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "NOTHING_CHANGED")) toast.error(messageOf(error));
  }
}
