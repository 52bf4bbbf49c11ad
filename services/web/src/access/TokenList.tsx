import { Bot, Link } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { messageOf } from "../api/http";
import { type Token, revokeToken } from "../api/tokens";
import { Confirm } from "../ui/Confirm";
import { timeAgo } from "../ui/words";
import "./access.css";

interface Props {
  label: string;
  tokens: Token[];
  describe: (token: Token) => string;
  actions?: (token: Token) => ReactNode;
  canvas?: string;
  onRevoked: (token: Token) => void;
}

const CONSEQUENCES = {
  human: "Everyone who uses this link loses access at once, and so does every link that they made.",
  agent: "The agent loses access at once. What it drew stays, and what it proposed can no longer be accepted.",
};

export function TokenList({ label, tokens, describe, actions, canvas, onRevoked }: Props) {
  const [asked, setAsked] = useState<Token>();
  const revoke = (token: Token) => {
    revokeToken(token.id, canvas).then(
      () => onRevoked(token),
      (error) => toast.error(messageOf(error)),
    );
  };
  return (
    <>
      <ul className="tokens" aria-label={label}>
        {tokens.map((token) => (
          <li key={token.id}>
            {token.kind === "agent" ? <Bot size={16} aria-hidden /> : <Link size={16} aria-hidden />}
            <div>
              <p className="clipped">{token.name}</p>
              <p className="note">
                {describe(token)} · made {timeAgo(token.created)}
              </p>
            </div>
            {actions?.(token)}
            <button className="button small" aria-label={`Revoke ${token.name}`} onClick={() => setAsked(token)}>
              Revoke
            </button>
          </li>
        ))}
      </ul>
      {asked && (
        <Confirm
          title={`Revoke “${asked.name}”?`}
          description={CONSEQUENCES[asked.kind]}
          action="Revoke"
          onClose={() => setAsked(undefined)}
          onConfirm={() => revoke(asked)}
        />
      )}
    </>
  );
}
