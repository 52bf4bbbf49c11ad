import { Archive, CloudOff, Plus, Search, Shapes, Upload } from "lucide-react";
import { useCallback, useEffect, useState } from "react";
import { toast } from "sonner";
import { createCanvas, listCanvases } from "../api/canvases";
import { messageOf } from "../api/http";
import { type Session, canEdit, makesAgents } from "../api/session";
import { Empty } from "../ui/Empty";
import { Segments } from "../ui/Segments";
import { chooseFile } from "../ui/chooseFile";
import { useLoaded } from "../ui/useLoaded";
import { counted, oneLine } from "../ui/words";
import { Card } from "./Card";
import { Site } from "./Site";
import { DropZone, importFiles, openCanvas } from "./importing";

const TYPING_PAUSE_MS = 150;
const SHELVES = [
  { value: "recent", label: "Recent" },
  { value: "archived", label: "Archived" },
];

const create = () => createCanvas().then(openCanvas, (error) => toast.error(messageOf(error)));

export function Home({ session }: { session: Session }) {
  const [query, setQuery] = useState("");
  const [shelf, setShelf] = useState("recent");
  const [pages, setPages] = useState(1);
  const load = useCallback(
    async (signal: AbortSignal) => {
      if (query) await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
      signal.throwIfAborted();
      const archived = shelf === "archived";
      return { ...(await listCanvases(query, archived, pages)), query, archived };
    },
    [query, shelf, pages],
  );
  const { value: listing, failure, reload } = useLoaded(load);
  useEffect(() => {
    // Agents make canvases while this tab waits behind their window, and Back may bring the page back as it was.
    const listening = new AbortController();
    addEventListener("focus", reload, listening);
    addEventListener("pageshow", ({ persisted }) => persisted && reload(), listening);
    return () => listening.abort();
  });
  const canMake = canEdit(session) && !session.canvasId;

  return (
    <Site title="Canvases" session={session}>
      <div className="title-row">
        <h1>Canvases</h1>
        {canMake && (
          <>
            <button
              className="button"
              onClick={() => chooseFile(".excalidraw,.impasto,.json", (file) => importFiles([file], reload))}
            >
              <Upload size={16} aria-hidden /> Import
            </button>
            <button className="button primary" onClick={create}>
              <Plus size={16} aria-hidden /> New canvas
            </button>
          </>
        )}
      </div>
      <div className="filters">
        <div className="search">
          <Search size={16} aria-hidden />
          <input
            className="input"
            type="search"
            aria-label="Search canvases"
            placeholder="Search names and text"
            maxLength={200}
            onChange={(event) => (setQuery(oneLine(event.target.value)), setPages(1))}
          />
        </div>
        <Segments label="Show" choices={SHELVES} value={shelf} onChange={(next) => (setShelf(next), setPages(1))} />
      </div>
      <p className="unseen-label" role="status">
        {failure ?? (listing ? `${counted(listing.canvases.length, "result")} shown` : "Loading")}
      </p>
      {failure && (
        <Empty
          icon={CloudOff}
          title="The list cannot be loaded"
          action={
            <button className="button" onClick={reload}>
              Try again
            </button>
          }
        >
          {failure}
        </Empty>
      )}
      {!listing && !failure && <Placeholders />}
      {listing?.canvases.length === 0 && <NoCanvases {...listing} session={session} />}
      {Boolean(listing?.canvases.length) && (
        <ul className="cards" aria-label="Canvases">
          {listing?.canvases.map((canvas) => (
            <Card key={canvas.canvasId} {...{ canvas, session }} archived={listing.archived} onChange={reload} />
          ))}
        </ul>
      )}
      {listing?.nextCursor && (
        <button className="button more" onClick={() => setPages(pages + 1)}>
          Show more
        </button>
      )}
      {canMake && <DropZone onFiles={(files) => importFiles(files, reload)} />}
    </Site>
  );
}

const Placeholders = () => (
  <div className="cards placeholders" aria-hidden>
    {[1, 2, 3, 4].map((key) => (
      <div key={key} className="card">
        <div className="thumbnail" />
      </div>
    ))}
  </div>
);

function NoCanvases({ query, archived, session }: { query: string; archived: boolean; session: Session }) {
  if (query) {
    return (
      <Empty icon={Search} title="Nothing found">
        No {archived && "archived"} canvas has that in its name or its text.
      </Empty>
    );
  }
  if (archived) {
    return (
      <Empty icon={Archive} title="Nothing is archived">
        Archiving takes a canvas out of the list. It keeps its history and its links.
      </Empty>
    );
  }
  const connect = makesAgents(session) && (
    <a className="button" href="/agents">
      Connect an agent
    </a>
  );
  return (
    <Empty icon={Shapes} title="No canvases yet" action={connect}>
      {canEdit(session) && "Make one, drop an .excalidraw file on this page, or ask an agent to draw."}
    </Empty>
  );
}
