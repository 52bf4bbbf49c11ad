import { Plus, Upload } from "lucide-react";
import { useEffect, useState } from "react";
import { toast } from "sonner";
import { callTool, messageOf, request } from "../api/http";
import { type Session, canEdit } from "../api/session";
import { chooseFile } from "../ui/chooseFile";
import logo from "../ui/logo.svg";
import { counted, timeAgo } from "../ui/words";
import "./home.css";

interface Listing {
  canvases: { canvasId: string; name: string; elements: number; updated: number }[];
  nextCursor?: string;
}

function open(making: Promise<{ canvasId: string }>): void {
  making.then(
    ({ canvasId }) => location.assign(`/c/${canvasId}`),
    (error) => toast.error(messageOf(error)),
  );
}

const importFile = (file: File) =>
  open(request("/api/import", { method: "POST", body: file, query: { name: file.name } }));
const list = (query: string, cursor?: string): Promise<Listing> => callTool("list_canvases", { query, cursor });

export function Home({ session }: { session: Session }) {
  const [query, setQuery] = useState("");
  const [listing, setListing] = useState<Listing>();
  const [failure, setFailure] = useState("");

  useEffect(() => {
    let isCurrent = true;
    list(query).then(
      (found) => isCurrent && (setListing(found), setFailure("")),
      (error) => isCurrent && setFailure(messageOf(error)),
    );
    return () => void (isCurrent = false);
  }, [query]);

  const showMore = ({ canvases, nextCursor }: Listing) =>
    list(query, nextCursor).then(
      (more) => setListing({ ...more, canvases: [...canvases, ...more.canvases] }),
      (error) => toast.error(messageOf(error)),
    );

  return (
    <main className="home">
      <header>
        <img src={logo} alt="" width={32} height={32} />
        <h1>Impasto</h1>
        <input
          type="search"
          aria-label="Search canvases"
          placeholder="Search"
          maxLength={200}
          onChange={(event) => setQuery(event.target.value)}
        />
        {canEdit(session) && !session.canvasId && (
          <>
            <button className="button" onClick={() => chooseFile(".excalidraw,.json", importFile)}>
              <Upload size={16} aria-hidden /> Import
            </button>
            <button className="button primary" onClick={() => open(callTool("create_canvas", { name: "Untitled" }))}>
              <Plus size={16} aria-hidden /> New canvas
            </button>
          </>
        )}
      </header>
      {failure && (
        <p className="empty" role="alert">
          {failure}
        </p>
      )}
      {listing?.canvases.length === 0 && (
        <p className="empty">
          {query ? (
            "No canvas has that text."
          ) : (
            <>
              No canvases yet. Make one, or connect an agent with <code>impasto connect</code> and ask it to draw.
            </>
          )}
        </p>
      )}
      <ul aria-label="Canvases">
        {listing?.canvases.map((canvas) => (
          <li key={canvas.canvasId}>
            <a className="panel" href={`/c/${canvas.canvasId}`}>
              <strong className="clipped">{canvas.name}</strong>
              <span className="muted">
                {counted(canvas.elements, "element")} · {timeAgo(canvas.updated)}
              </span>
            </a>
          </li>
        ))}
      </ul>
      {listing?.nextCursor && (
        <button className="button" onClick={() => showMore(listing)}>
          Show more
        </button>
      )}
    </main>
  );
}
