import { Blocks, Download, PackagePlus, Trash2, Upload } from "lucide-react";
import { useCallback, useEffect, useRef, useState } from "react";
import { toast } from "sonner";
import { callTool, request, requestFile } from "../../api/http";
import { useEditor } from "../../editor/context";
import { placeFor, placed } from "../../editor/placing";
import { DEFAULTS } from "../../generated/model";
import { Confirm } from "../../ui/Confirm";
import { Dialog } from "../../ui/Dialog";
import { Empty } from "../../ui/Empty";
import { IconButton } from "../../ui/IconButton";
import { Problem } from "../../ui/Problem";
import { chooseFile } from "../../ui/chooseFile";
import { saveFile } from "../../ui/saveFile";
import { svgUrl } from "../../ui/urls";
import { useLoaded } from "../../ui/useLoaded";
import { told } from "../../ui/told";
import { Preview } from "./Preview";
import { importComponent, libraryChanged, useLibraryVersion } from "./library";

interface Entry {
  id: string;
  hash: string;
  name: string;
  author?: string;
  description?: string;
  category?: string;
  tags?: string[];
  width?: number;
  height?: number;
  type?: string;
  prefix?: string;
  license?: string;
}

interface Whole {
  html: string;
  css: string;
  js: string;
  icons: Record<string, string>;
}

const [MAX_BYTES, ICON_SIDE, SHOWN_ICONS] = [2 ** 20, 120, 240];
const ROOM: [number, number] = [200, 120];

export function Gallery({ onClose }: { onClose: () => void }) {
  const editor = useEditor();
  const { canvasId } = editor;
  const version = useLibraryVersion();
  const [query, setQuery] = useState("");
  const [category, setCategory] = useState<string>();
  const load = useCallback(
    (signal: AbortSignal) =>
      request<{ components: Entry[] }>("/api/components", {
        query: { canvas: canvasId, version: `${version}` },
        signal,
      }),
    [canvasId, version],
  );
  const { value, failure } = useLoaded(load);
  const all = value?.components ?? [];
  const words = query.toLowerCase().split(/\s+/);
  const textOf = (one: Entry) =>
    [one.name, one.author, one.description, one.category, one.tags].join(" ").toLowerCase();
  const found = all.filter(
    (one) => (!category || one.category === category) && words.every((word) => textOf(one).includes(word)),
  );

  async function take(file: File) {
    if (file.size > MAX_BYTES) return void toast.error("A .kcomponent file can be at most 1 MiB.");
    try {
      await importComponent(editor, new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()));
    } catch {
      toast.error(`${file.name} is not text in UTF-8.`);
    }
  }

  return (
    <Dialog title="Components" width={820} onClose={onClose}>
      <div className="gallery-bar">
        <input
          className="input"
          type="search"
          aria-label="Search components"
          placeholder="Search"
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
        <button
          type="button"
          className="button"
          onClick={() => told(callTool("load_starter_pack", { canvasId })).then(libraryChanged)}
        >
          <PackagePlus size={15} aria-hidden /> Load the starter pack
        </button>
        <button type="button" className="button" onClick={() => chooseFile(".kcomponent,.yaml,.yml", take)}>
          <Upload size={15} aria-hidden /> Import
        </button>
      </div>
      <div className="chips" role="group" aria-label="Categories">
        {[...new Set(all.flatMap((one) => one.category ?? []))].sort().map((one) => (
          <button
            key={one}
            type="button"
            aria-pressed={category === one}
            onClick={() => setCategory(category === one ? undefined : one)}
          >
            {one}
          </button>
        ))}
      </div>
      <Problem>{failure}</Problem>
      {value && !found.length && (
        <Empty icon={Blocks} title={all.length ? "Nothing matches" : "The library is empty"}>
          {!all.length && "Load the starter pack, or import a .kcomponent file."}
        </Empty>
      )}
      <ul className="gallery">
        {found.map((entry) => (
          <Card key={entry.hash} entry={entry} onPlaced={onClose} />
        ))}
      </ul>
    </Dialog>
  );
}

/** Each preview is a frame, so a card has one only while it is in sight. */
function useInSight() {
  const ref = useRef<HTMLLIElement>(null);
  const [isInSight, setInSight] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((seen) => setInSight(seen.at(-1)!.isIntersecting));
    observer.observe(ref.current!);
    return () => observer.disconnect();
  }, []);
  return [ref, isInSight] as const;
}

function Card({ entry, onPlaced }: { entry: Entry; onPlaced: () => void }) {
  const editor = useEditor();
  const { canvasId } = editor;
  const { id, name, width = DEFAULTS.html.width, height = DEFAULTS.html.height } = entry;
  const [ref, isInSight] = useInSight();
  const [isDoomed, setDoomed] = useState(false);
  const load = useCallback(
    async (signal: AbortSignal) =>
      isInSight ? request<Whole>(`/api/components/${id}`, { query: { canvas: canvasId }, signal }) : undefined,
    [id, canvasId, isInSight],
  );
  const whole = useLoaded(load).value;
  const place = (add: () => Promise<unknown>) => (onPlaced(), placed(editor, add));
  const addIcon = (icon: string) => {
    const properties = { icon: `${entry.prefix}:${icon}` };
    return place(() =>
      callTool("add_block", { canvasId, type: "icon", properties, ...placeFor(editor, ICON_SIDE, ICON_SIDE) }),
    );
  };
  const save = () =>
    requestFile(`/api/components/${id}/file.kcomponent`, { query: { canvas: canvasId } }).then((file) =>
      saveFile(file, `${name}.kcomponent`),
    );
  return (
    <li ref={ref}>
      {entry.type === "icon-pack" ? (
        <div className="pack-icons" role="group" aria-label={`Icons of ${name}`}>
          {Object.entries(whole?.icons ?? {})
            .slice(0, SHOWN_ICONS)
            .map(([icon, svg]) => (
              <button key={icon} type="button" title={icon} aria-label={`Add ${icon}`} onClick={() => addIcon(icon)}>
                <img alt="" src={svgUrl(svg)} />
              </button>
            ))}
        </div>
      ) : (
        <div className="gallery-pick">
          {whole && (
            <Preview
              code={{ ...DEFAULTS.html, ...whole, icons: DEFAULTS.html.icons }}
              {...{ width, height }}
              room={ROOM}
              title={name}
            />
          )}
          <button
            type="button"
            aria-label={`Add ${name}`}
            onClick={() => place(() => callTool("add_component", { canvasId, id, ...placeFor(editor, width, height) }))}
          />
        </div>
      )}
      <div className="gallery-about">
        <strong>{name}</strong>
        <IconButton small icon={Download} label={`Export ${name}`} onClick={() => told(save())} />
        <IconButton small icon={Trash2} label={`Remove ${name}`} onClick={() => setDoomed(true)} />
        <p className="note">
          {[entry.description, entry.prefix && `Prefix: ${entry.prefix}.`, entry.license].filter(Boolean).join(" ")}
        </p>
      </div>
      {isDoomed && (
        <Confirm
          title={`Remove ${name} from the library?`}
          action="Remove"
          onClose={() => setDoomed(false)}
          onConfirm={() => told(callTool("remove_component", { canvasId, id })).then(libraryChanged)}
        />
      )}
    </li>
  );
}
