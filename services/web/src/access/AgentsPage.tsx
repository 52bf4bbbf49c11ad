import { Bot, KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { listCanvases } from "../api/canvases";
import { type Session, makesAgents } from "../api/session";
import { type Token, listTokens } from "../api/tokens";
import { Site } from "../home/Site";
import { Empty } from "../ui/Empty";
import { Problem } from "../ui/Problem";
import { useLoaded } from "../ui/useLoaded";
import { LevelDialog } from "./LevelDialog";
import { NewAgentDialog, trustOf } from "./NewAgentDialog";
import { TokenList } from "./TokenList";

const CANVAS_PAGES = 10;

async function load() {
  const [tokens, { canvases }] = await Promise.all([listTokens(), listCanvases("", false, CANVAS_PAGES)]);
  return { agents: tokens.filter(({ kind }) => kind === "agent"), canvases };
}

export const AgentsPage = ({ session }: { session: Session }) => (
  <Site title="Agents" session={session}>
    {makesAgents(session) ? (
      <Agents session={session} />
    ) : (
      <>
        <div className="title-row">
          <h1>Agents</h1>
        </div>
        <Empty icon={KeyRound} title="Only an owner connects agents">
          Ask the owner of this server for a token.
        </Empty>
      </>
    )}
  </Site>
);

function Agents({ session }: { session: Session }) {
  const { value, failure, reload } = useLoaded(load);
  const [isMaking, setMaking] = useState(false);
  const [changing, setChanging] = useState<Token>();

  function describe(token: Token): string {
    const canvas = value?.canvases.find(({ canvasId }) => canvasId === token.canvasId);
    const score = typeof token.confidence === "number" ? ` (confidence ${token.confidence})` : "";
    return `${trustOf(token).label}${score} · ${token.canvasId ? `only “${canvas?.name ?? token.canvasId}”` : "all canvases"}`;
  }

  const actions = (token: Token) => (
    <>
      <a className="button small" href={`/audit?agent=${token.id}`} aria-label={`Calls of ${token.name}`}>
        Calls
      </a>
      {token.role !== "viewer" && (
        <button
          className="button small"
          aria-label={`Change level of ${token.name}`}
          onClick={() => setChanging(token)}
        >
          Change level
        </button>
      )}
    </>
  );

  return (
    <>
      <div className="title-row">
        <h1>Agents</h1>
        <button className="button primary" onClick={() => setMaking(true)}>
          <Plus size={16} aria-hidden /> Connect an agent
        </button>
      </div>
      <p className="muted">Give each agent its own token. Its name marks what it draws, and you can revoke it alone.</p>
      <Problem>{failure}</Problem>
      {value?.agents.length === 0 && (
        <Empty icon={Bot} title="No agents yet">
          Connect Claude Code, Claude Desktop, Cursor, or any program that speaks MCP or HTTP.
        </Empty>
      )}
      {value && value.agents.length > 0 && (
        <TokenList
          label="Agent tokens"
          tokens={value.agents}
          describe={describe}
          actions={actions}
          onRevoked={reload}
        />
      )}
      {changing && <LevelDialog token={changing} onChanged={reload} onClose={() => setChanging(undefined)} />}
      {isMaking && (
        <NewAgentDialog
          session={session}
          canvases={value?.canvases ?? []}
          onMade={reload}
          onClose={() => setMaking(false)}
        />
      )}
    </>
  );
}
