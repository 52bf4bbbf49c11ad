import { useEditor } from "../../editor/context";
import { BlockFrame } from "../../kinds/html/Html";
import type { Code } from "../../kinds/html/pages";

interface Props {
  code: Code;
  width: number;
  height: number;
  room: [number, number];
  title: string;
}

/** A block at its own size, shrunk to fit. */
export function Preview({ code, width, height, room, title }: Props) {
  const scale = Math.min(1, room[0] / width, room[1] / height);
  return (
    <div className="block-preview" style={{ height: room[1] + 24 }}>
      <div style={{ width, height, scale }}>
        <BlockFrame canvasId={useEditor().canvasId} code={code} title={title} />
      </div>
    </div>
  );
}
