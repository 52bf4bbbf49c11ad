import { Command as Menu } from "cmdk";
import { Check, ChevronDown, CloudDownload, LoaderCircle, Search } from "lucide-react";
import { Popover } from "radix-ui";
import { useCallback, useState } from "react";
import { post, request } from "../../../api/http";
import { cutsOf, findFamily, fontStack, keyOf, titleOfFont } from "../../../ui/fonts";
import { told } from "../../../ui/told";
import { useLoaded } from "../../../ui/useLoaded";
import { inWords } from "../../../ui/words";
import { useEditor } from "../../context";
import { ROLES, useKit } from "../../kit";
import "./pickers.css";

interface Props {
  label: string;
  /** Undefined where the selection has several. */
  value: string | undefined;
  placeholder?: string;
  onChange: (family: string) => void;
}

interface Found {
  family: string;
  kind: string;
  ready?: boolean;
}

const KINDS = ["sans", "serif", "display", "handwriting", "mono"];
/** These work while the server is away. They are stored under their short names. */
const BASIC: Record<string, string> = { Inter: "sans", "Playfair Display": "serif", "JetBrains Mono": "mono" };

/** Have the server fetch a family, so that text is never measured before its font is there. Tells if it is new. */
export async function chooseFamily(canvas: string, family: string): Promise<boolean> {
  if (cutsOf(family).length) return false;
  await post(`/api/fonts/${encodeURIComponent(family)}`, {}, { canvas });
  await findFamily(family);
  return true;
}

export function FontPicker({ label, value, placeholder = "Mixed", onChange }: Props) {
  const [isOpen, setOpen] = useState(false);
  const shown = value ? titleOfFont(value) : placeholder;
  return (
    <div className="field wide">
      <span aria-hidden>{label}</span>
      <Popover.Root open={isOpen} onOpenChange={setOpen}>
        <Popover.Trigger className="input font-button" aria-label={`${label}: ${shown}`}>
          <span style={{ fontFamily: value && fontStack(value) }}>{shown}</span>
          <ChevronDown size={14} aria-hidden />
        </Popover.Trigger>
        <Popover.Portal>
          <Popover.Content
            className="popover font-picker"
            aria-label={label}
            align="start"
            sideOffset={4}
            collisionPadding={8}
            onKeyDown={(event) => event.stopPropagation()}
          >
            <Families value={value} onChange={(family) => (setOpen(false), onChange(family))} />
          </Popover.Content>
        </Popover.Portal>
      </Popover.Root>
    </div>
  );
}

function Families({ value, onChange }: Pick<Props, "value" | "onChange">) {
  const { canvasId: canvas } = useEditor();
  const { kit } = useKit();
  const [query, setQuery] = useState("");
  const [kind, setKind] = useState<string>();
  const [fetching, setFetching] = useState<string>();
  const load = useCallback(
    (signal: AbortSignal) => request<{ fonts: Found[] }>("/api/fonts", { query: { query, kind, canvas }, signal }),
    [query, kind, canvas],
  );
  const { value: answer, failure } = useLoaded(load);
  const basic = Object.entries(BASIC).map(([family, kind]) => ({ family, kind, ready: true }));
  const branded = ROLES.flatMap((role) => {
    const family = kit?.fonts[role]?.family;
    return family?.toLowerCase().includes(query.toLowerCase()) && !kind ? [{ family, kind: role, ready: true }] : [];
  });

  async function choose(family: string) {
    setFetching(family);
    if (await told(chooseFamily(canvas, family).then(() => true))) onChange(BASIC[family] ?? family);
    setFetching(undefined);
  }

  const item = ({ family, kind, ready }: Found) => (
    <Menu.Item key={family + kind} value={`${family} ${kind}`} onSelect={() => fetching || void choose(family)}>
      <span style={ready ? { fontFamily: fontStack(family) } : undefined}>{family}</span>
      <small>{inWords(kind)}</small>
      <i>
        {fetching === family ? (
          <LoaderCircle size={14} className="spinning" aria-label="Fetching" />
        ) : value && keyOf(value) === keyOf(family) ? (
          <Check size={14} aria-label="Chosen" />
        ) : (
          !ready && <CloudDownload size={14} aria-label="Not fetched yet" />
        )}
      </i>
    </Menu.Item>
  );
  return (
    <Menu label="Search fonts" shouldFilter={false} vimBindings={false}>
      <div className="font-search">
        <Search size={15} aria-hidden />
        <Menu.Input value={query} onValueChange={setQuery} maxLength={80} placeholder="Search fonts" />
      </div>
      <div className="chips" role="group" aria-label="Kind of font" onKeyDown={(event) => event.stopPropagation()}>
        {KINDS.map((one) => (
          <button
            key={one}
            type="button"
            aria-pressed={kind === one}
            onClick={() => setKind(kind === one ? undefined : one)}
          >
            {inWords(one)}
          </button>
        ))}
      </div>
      <Menu.List>
        {answer && <Menu.Empty>No font matches.</Menu.Empty>}
        {branded.length > 0 && <Menu.Group heading="Brand">{branded.map(item)}</Menu.Group>}
        <Menu.Group heading={branded.length ? "All fonts" : undefined}>
          {(failure ? basic : (answer?.fonts ?? [])).map(item)}
        </Menu.Group>
      </Menu.List>
    </Menu>
  );
}
