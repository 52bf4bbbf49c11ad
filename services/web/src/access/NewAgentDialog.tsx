import { type FormEvent, useState } from "react";
import type { Listed } from "../api/canvases";
import { messageOf } from "../api/http";
import type { Session } from "../api/session";
import { type Grant, type Maturity, type Token, makeToken } from "../api/tokens";
import { Copyable } from "../ui/Copyable";
import { Dialog } from "../ui/Dialog";
import { Problem } from "../ui/Problem";
import { Segments } from "../ui/Segments";
import { oneLine } from "../ui/words";
import { CLIENTS } from "./clients";
import { LEVELS } from "./levels";

const READER = { label: "Read only", about: "Looks, and changes nothing." };
const TRUSTS = { viewer: READER, ...LEVELS };

export const trustOf = ({ role, maturity }: Grant) => (role === "viewer" || !maturity ? READER : LEVELS[maturity]);

interface Props {
  session: Session;
  canvases: Listed[];
  onMade: () => void;
  onClose: () => void;
}

export function NewAgentDialog({ session, canvases, onMade, onClose }: Props) {
  const [made, setMade] = useState<Token & { token: string }>();
  const [refusal, setRefusal] = useState<string>();

  function make(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const { name, trust, canvas } = Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>;
    const grant: Pick<Grant, "role" | "maturity"> =
      trust === "viewer" ? { role: "viewer" } : { role: "editor", maturity: trust as Maturity };
    makeToken({ name: oneLine(name!) || "Agent", kind: "agent", canvasId: canvas || null, ...grant }).then(
      (token) => (setMade(token), onMade()),
      (error) => setRefusal(messageOf(error)),
    );
  }

  if (made) {
    const description = "The token in this text is shown this once. Treat it as a password.";
    return (
      <Dialog title={`Set up “${made.name}”`} description={description} width={600} onClose={onClose}>
        <Setup url={session.url} made={made} />
        <footer>
          <button className="button primary" autoFocus onClick={onClose}>
            Done
          </button>
        </footer>
      </Dialog>
    );
  }
  return (
    <Dialog title="Connect an agent" onClose={onClose}>
      <form className="stack agent-form" onSubmit={make}>
        <label className="field">
          <span>Name</span>
          <input className="input" name="name" placeholder="Agent" maxLength={200} autoComplete="off" />
        </label>
        <div className="field" role="radiogroup" aria-label="Trust">
          <span aria-hidden>Trust</span>
          {Object.entries(TRUSTS).map(([trust, { label, about }]) => (
            <label key={trust} className="check option">
              <input type="radio" name="trust" value={trust} defaultChecked={trust === "SUPERVISED"} />
              <span>
                {label} <span className="note">{about}</span>
              </span>
            </label>
          ))}
        </div>
        <label className="field">
          <span>Reach</span>
          <select className="input" name="canvas">
            <option value="">All my canvases</option>
            {canvases.map(({ canvasId, name }) => (
              <option key={canvasId} value={canvasId}>
                Only “{name}”
              </option>
            ))}
          </select>
        </label>
        <Problem>{refusal}</Problem>
        <footer>
          <button className="button primary">Create token</button>
        </footer>
      </form>
    </Dialog>
  );
}

function Setup({ url, made }: { url: string; made: Token & { token: string } }) {
  const [chosen, setChosen] = useState(0);
  const client = CLIENTS[chosen]!;
  const choices = CLIENTS.map(({ label }, value) => ({ label, value }));
  return (
    <div className="stack setup">
      <Segments label="Client" choices={choices} value={chosen} onChange={setChosen} />
      <p className="note">{client.where}</p>
      <Copyable label="Configuration" text={client.setup(url, made.token, made.canvasId)} />
    </div>
  );
}
