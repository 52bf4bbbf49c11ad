import { type FormEvent, useState } from "react";
import { messageOf, request } from "../api/http";
import { type Maturity, type Token, setLevel } from "../api/tokens";
import { Dialog } from "../ui/Dialog";
import { Problem } from "../ui/Problem";
import { useLoaded } from "../ui/useLoaded";
import { counted } from "../ui/words";
import { LEVELS, maturityAt } from "./levels";

interface Props {
  token: Token;
  onChanged: () => void;
  onClose: () => void;
}

/** How many tools each level may call. */
async function countTools() {
  const { stats } = await request<{ stats: { maturity_distribution: Record<Maturity, number> } }>("/api/tools/stats");
  let sum = 0;
  return Object.keys(LEVELS).map((level) => (sum += stats.maturity_distribution[level as Maturity]));
}

export function LevelDialog({ token, onChanged, onClose }: Props) {
  const [chosen, setChosen] = useState(token.maturity ?? "SUPERVISED");
  const [score, setScore] = useState(String(token.confidence ?? ""));
  const [refusal, setRefusal] = useState<string>();
  const tools = useLoaded(countTools).value;

  function save(event: FormEvent) {
    event.preventDefault();
    setLevel(token.id, score ? { confidence: Number(score) } : { maturity: chosen }).then(
      () => (onChanged(), onClose()),
      (error) => setRefusal(messageOf(error)),
    );
  }

  function typeScore(typed: string) {
    setScore(typed);
    if (typed && Number(typed) <= 1) setChosen(maturityAt(Number(typed)));
  }

  return (
    <Dialog title={`Level of “${token.name}”`} description="It holds from the agent’s next call." onClose={onClose}>
      <form className="stack agent-form" onSubmit={save}>
        <div className="field" role="radiogroup" aria-label="Level">
          {Object.entries(LEVELS).map(([level, { label, about, scores }], rank) => (
            <label key={level} className="check option">
              <input
                type="radio"
                name="level"
                checked={level === chosen}
                onChange={() => (setChosen(level as Maturity), setScore(""))}
              />
              <span>
                {label} <span className="note">{about}</span>
              </span>
              <span className="note figures">
                {tools && <span>{counted(tools[rank]!, "tool")}</span>}
                <span>score {scores}</span>
              </span>
            </label>
          ))}
        </div>
        <label className="field">
          <span>Or set it by a confidence score</span>
          <input
            className="input"
            type="number"
            min={0}
            max={1}
            step="any"
            placeholder="0 to 1"
            value={score}
            onChange={(event) => typeScore(event.target.value)}
          />
        </label>
        <Problem>{refusal}</Problem>
        <footer>
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
          <button className="button primary">Save</button>
        </footer>
      </form>
    </Dialog>
  );
}
