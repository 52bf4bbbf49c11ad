import { KeyRound, RefreshCw, ScrollText } from "lucide-react";
import { useCallback, useState } from "react";
import { listCanvases } from "../api/canvases";
import { request } from "../api/http";
import { type Session, canEdit } from "../api/session";
import { listTokens } from "../api/tokens";
import { Site } from "../home/Site";
import { Empty } from "../ui/Empty";
import { Problem } from "../ui/Problem";
import { useLoaded } from "../ui/useLoaded";
import { counted } from "../ui/words";
import { CallRow } from "./CallRow";
import { FilterForm, type Known } from "./FilterForm";
import { FILTERS, type Filters, listCalls } from "./api";
import "./audit.css";

const TYPING_PAUSE_MS = 150;
const CANVAS_PAGES = 10;
const COLUMNS = ["Time", "Who", "Tool", "Canvas", "Session", "Outcome"];

export function AuditPage({ session }: { session: Session }) {
  return (
    <Site title="Audit" session={session}>
      {canEdit(session) ? (
        <Audit />
      ) : (
        <>
          <div className="title-row">
            <h1>Audit</h1>
          </div>
          <Empty icon={KeyRound} title="Only an editor reads the audit" />
        </>
      )}
    </Site>
  );
}

async function loadKnown(): Promise<Known> {
  const [{ canvases }, tokens, { tools }] = await Promise.all([
    listCanvases("", false, CANVAS_PAGES),
    listTokens(),
    request<{ tools: { name: string }[] }>("/api/tools"),
  ]);
  return { canvases, tokens, tools: tools.map(({ name }) => name).sort() };
}

/** The filters are in the address, so that a view can be bookmarked and linked to. */
function filtersInAddress(): Filters {
  const asked = new URLSearchParams(location.search);
  return Object.fromEntries(FILTERS.filter((name) => asked.get(name)).map((name) => [name, asked.get(name)]));
}

function Audit() {
  const [filters, setFilters] = useState(filtersInAddress);
  const [pages, setPages] = useState(1);
  const known = useLoaded(loadKnown).value;
  const load = useCallback(
    async (signal: AbortSignal) => {
      await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
      return listCalls(filters, pages, signal);
    },
    [filters, pages],
  );
  const { value, failure, reload } = useLoaded(load);
  const chosen = Object.entries(filters).filter(([, word]) => word);
  const names = new Map(known?.canvases.map(({ canvasId, name }) => [canvasId, name]));

  function filter(next: Filters) {
    const query = new URLSearchParams(Object.entries(next).filter(([, word]) => word)).toString();
    history.replaceState(null, "", query ? `?${query}` : location.pathname);
    setFilters(next);
    setPages(1);
  }

  return (
    <>
      <div className="title-row">
        <h1>Audit</h1>
        {chosen.length > 0 && (
          <button className="button" onClick={() => filter({})}>
            Clear filters
          </button>
        )}
        <button className="button" onClick={reload}>
          <RefreshCw size={16} aria-hidden /> Refresh
        </button>
      </div>
      <FilterForm filters={filters} known={known} onChange={filter} />
      <p className="unseen-label" role="status">
        {value ? `${counted(value.calls.length, "call")} shown` : "Loading"}
      </p>
      <Problem>{failure}</Problem>
      {value?.calls.length === 0 && (
        <Empty icon={ScrollText} title={chosen.length ? "No call matches" : "No calls yet"}>
          Every tool call is listed here, refused ones too.
        </Empty>
      )}
      {value && value.calls.length > 0 && (
        <div className="audit-calls">
          <table aria-label="Calls, newest first">
            <thead>
              <tr>
                {COLUMNS.map((name) => (
                  <th key={name}>{name}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {value.calls.map((call) => (
                <CallRow key={call.id} call={call} canvasName={names.get(call.canvasId ?? "")} />
              ))}
            </tbody>
          </table>
        </div>
      )}
      {value?.hasMore && (
        <button className="button more" onClick={() => setPages(pages + 1)}>
          Show older
        </button>
      )}
    </>
  );
}
