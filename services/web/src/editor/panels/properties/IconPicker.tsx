import { Popover } from "radix-ui";
import { useCallback, useState } from "react";
import { request } from "../../../api/http";
import { svgUrl } from "../../../ui/urls";
import { useLoaded } from "../../../ui/useLoaded";
import { useEditor } from "../../context";
import "./pickers.css";

interface Props {
  label?: string;
  value: string | undefined;
  /** The SVG's paint is currentColor. */
  onChange: (name: string, svg: string) => void;
}

export function IconPicker({ label = "Icon", value, onChange }: Props) {
  return (
    <div className="field wide">
      <span aria-hidden>{label}</span>
      <Popover.Root>
        <Popover.Trigger className="input icon-trigger" aria-label={`${label}: ${value ?? "Mixed"}`}>
          {value ?? "Mixed"}
        </Popover.Trigger>
        <Popover.Portal>
          <Popover.Content
            className="popover icon-picker"
            aria-label="Icons"
            side={innerWidth < 640 ? "top" : "right"}
            sideOffset={18}
            collisionPadding={8}
            onKeyDown={(event) => event.stopPropagation()}
          >
            <Search value={value} onChange={onChange} />
          </Popover.Content>
        </Popover.Portal>
      </Popover.Root>
    </div>
  );
}

function Search({ value, onChange }: Props) {
  const { canvasId } = useEditor();
  const [words, setWords] = useState("");
  type Found = { icons: { name: string; svg: string }[] };
  const { value: found, failure } = useLoaded(
    useCallback(
      (signal: AbortSignal) => request<Found>(`/api/canvases/${canvasId}/icons`, { query: { words }, signal }),
      [canvasId, words],
    ),
  );
  return (
    <>
      <input
        className="input"
        type="search"
        aria-label="Search icons"
        placeholder="Search icons"
        value={words}
        onChange={(event) => setWords(event.target.value)}
      />
      <div>
        {found?.icons.map(({ name, svg }) => (
          <button
            key={name}
            type="button"
            aria-label={name}
            title={name}
            aria-pressed={name === value}
            onClick={() => onChange(name, svg)}
          >
            <i style={{ maskImage: `url("${svgUrl(svg)}")` }} />
          </button>
        ))}
      </div>
      <p role="status">{failure ?? (found?.icons.length === 0 && "Nothing matches.")}</p>
    </>
  );
}
