import { Tabs } from "radix-ui";
import { useEffect, useEffectEvent, useState } from "react";
import { toast } from "sonner";
import { set } from "../../editor/actions";
import { useEditor } from "../../editor/context";
import { useRecords } from "../../editor/panels/useRecords";
import { forgetPages, prepare, usePrepared } from "../../kinds/html/pages";
import type { Filled } from "../../model/records";
import { withValues } from "../../model/variables";
import { Dialog } from "../../ui/Dialog";
import { chooseFamily } from "../../editor/panels/properties/FontPicker";
import { storable } from "../../ui/words";
import { Preview } from "./Preview";

const PARTS = { html: "HTML", css: "CSS", js: "JavaScript" };
const [PAUSE_MS, MAX_SOURCE] = [700, 512 * 1024];

type Part = keyof typeof PARTS;
type Drafts = Partial<Record<Part, string>>;

export function CodeDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const block = useRecords().elements.get(id);
  return block?.kind === "html" ? <Code block={block} onClose={onClose} /> : null;
}

/** A person's code is always saved. What the contract would refuse from an agent is only pointed out. */
function Code({ block, onClose }: { block: Filled<"html">; onClose: () => void }) {
  const editor = useEditor();
  const [drafts, setDrafts] = useState<Drafts>({});
  const problems = usePrepared(editor.canvasId, block)?.problems ?? [];
  const isChanged = Object.keys(drafts).length > 0;

  function save() {
    if (!isChanged) return;
    // Not through `commit`: this ends an edit, which a lock does not stop.
    editor.replica.edit([set(block.id, drafts)]);
    setDrafts({});
  }

  /** Not while someone types, since each start of a family's name may be a family too. */
  async function fetchFonts() {
    const { families } = await prepare(editor.canvasId, { ...block, ...drafts });
    const results = await Promise.allSettled(families.map((family) => chooseFamily(editor.canvasId, family)));
    for (const result of results) if (result.status === "rejected") toast.warning(`${result.reason.message}`);
    if (results.some((result) => result.status === "fulfilled" && result.value)) forgetPages();
  }

  const saveLatest = useEffectEvent(save);
  useEffect(() => {
    const timer = block.autoRefresh && Object.keys(drafts).length ? setTimeout(saveLatest, PAUSE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [drafts, block.autoRefresh]);

  const close = () => (save(), fetchFonts().catch(() => {}), onClose());
  return (
    <Dialog title={block.name ? `Code of ${block.name}` : "Code of the HTML block"} width={1040} onClose={close}>
      <div className="code-editor">
        <Tabs.Root defaultValue="html">
          <Tabs.List className="chips" aria-label="Parts">
            {Object.entries(PARTS).map(([part, title]) => (
              <Tabs.Trigger key={part} value={part}>
                {title}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          {(Object.keys(PARTS) as Part[]).map((part) => (
            <Tabs.Content key={part} value={part} tabIndex={-1}>
              <textarea
                className="input"
                aria-label={`${PARTS[part]} source`}
                spellCheck={false}
                maxLength={MAX_SOURCE}
                value={drafts[part] ?? block[part]}
                onChange={({ target }) => setDrafts({ ...drafts, [part]: storable(target.value) })}
              />
            </Tabs.Content>
          ))}
        </Tabs.Root>
        <div>
          <Preview
            code={withValues(block)}
            width={block.width}
            height={block.height}
            room={[340, 300]}
            title="Preview"
          />
          <ul className="note" aria-label="What the panel cannot edit">
            {problems.map((problem) => (
              <li key={problem}>{problem}</li>
            ))}
          </ul>
        </div>
      </div>
      <footer>
        <label className="check">
          <input
            type="checkbox"
            checked={block.autoRefresh}
            onChange={({ target }) => editor.commit([set(block.id, { autoRefresh: target.checked })])}
          />
          Apply while typing
        </label>
        {!block.autoRefresh && (
          <button type="button" className="button" disabled={!isChanged} onClick={save}>
            Apply
          </button>
        )}
        <button type="button" className="button primary" onClick={close}>
          Done
        </button>
      </footer>
    </Dialog>
  );
}
