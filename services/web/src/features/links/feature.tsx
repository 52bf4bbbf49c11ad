import { ExternalLink } from "lucide-react";
import { toScreen } from "../../editor/camera";
import { useEditor, useEditorState } from "../../editor/context";
import type { Feature } from "../../editor/features";
import { bounds } from "../../model/geometry";
import type { Element } from "../../model/records";
import "./links.css";

const MOST_BADGES = 200;
const SMALLEST_ZOOM = 0.25;

/** Only these are followed. Any other address, such as a path in a repository, is shown and no more. */
const isSafe = (link: string) => /^(https?:\/\/|mailto:)/i.test(link);

const isLinked = ({ link }: Element) => link;

function Links() {
  const { sheet } = useEditor();
  const linked = useEditorState(() => sheet.those(isLinked));
  return linked.length > 0 && <Badges linked={linked} />;
}

function Badges({ linked }: { linked: Element[] }) {
  const camera = useEditorState((state) => state.camera);
  const editor = useEditor();
  useEditorState((state) => state.live);
  if (camera.zoom < SMALLEST_ZOOM) return null;
  return linked
    .map((element) => {
      const box = bounds(editor.element(element.id) ?? element);
      return { element, at: toScreen(camera, [box.x + box.width, box.y]) };
    })
    .filter(({ at: [x, y] }) => x > 0 && y > 0 && x < innerWidth && y < innerHeight)
    .slice(0, MOST_BADGES)
    .map(({ element: { id, link }, at: [x, y] }) => (
      <a
        key={id}
        className="link-badge"
        style={{ translate: `${x}px ${y}px` }}
        href={isSafe(link) ? link : undefined}
        title={link}
        target="_blank"
        rel="noopener noreferrer"
      >
        <ExternalLink size={13} role="img" aria-label={`Link: ${link}`} />
      </a>
    ));
}

export default { Overlay: Links } satisfies Feature;
