import { Download, ImagePlus, Plus, Trash2, Upload, X } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { callTool, request, requestFile } from "../../api/http";
import type { Editor } from "../../editor/Editor";
import { useEditor } from "../../editor/context";
import { type Kit, type Logo, ROLES, VARIANTS, currentKit, loadKit, useKit } from "../../editor/kit";
import { FontPicker } from "../../editor/panels/properties/FontPicker";
import { ColorPopover } from "../../editor/panels/properties/ColorControl";
import { placeFor, placed } from "../../editor/placing";
import type { ToolArguments } from "../../generated/tools";
import { Confirm } from "../../ui/Confirm";
import { DraftInput } from "../../ui/DraftInput";
import { IconButton } from "../../ui/IconButton";
import { chooseFile } from "../../ui/chooseFile";
import { titleOfFont } from "../../ui/fonts";
import { saveFile } from "../../ui/saveFile";
import { asDataUrl } from "../../ui/urls";
import { inWords } from "../../ui/words";
import { told } from "../../ui/told";
import "./brand.css";

const [MAX_COLORS, MAX_LOGOS, MAX_LOGO_BYTES, LOGO_WIDTH] = [24, 8, 2 * 2 ** 20, 160];
const FILE = "/api/brand/kit.kbrand";

let queue: Promise<unknown> = Promise.resolve();

/** One after another, each on the kit as the last one left it: a list of colours is sent whole. */
function change({ canvasId }: Editor, asked: (kit: Kit) => ToolArguments["update_brand_kit"]): void {
  queue = queue.then(async () => {
    await told(callTool("update_brand_kit", { canvasId, ...asked(currentKit()) }));
    await loadKit(canvasId);
  });
}

export function BrandPanel() {
  const editor = useEditor();
  const { kit, mayChange } = useKit(true);
  if (!kit) return <p className="note brand-note">The brand kit shows once the server answers.</p>;
  return (
    <div className="brand">
      <fieldset className="controls" disabled={!mayChange}>
        {!mayChange && <p className="note wide">Only the canvas's owner can change this kit.</p>}
        <label className="field wide">
          <span>Brand name</span>
          <DraftInput
            className="input"
            maxLength={80}
            value={kit.name}
            onCommit={(name) => change(editor, () => ({ name }))}
          />
        </label>
      </fieldset>
      <fieldset className="controls" disabled={!mayChange} aria-label="Brand colours">
        <Colors kit={kit} />
      </fieldset>
      <fieldset className="controls" disabled={!mayChange} aria-label="Brand fonts">
        <h3>Fonts</h3>
        {ROLES.map((role) => {
          const set = (family: string | null) => change(editor, () => ({ fonts: { [role]: family } }));
          return (
            <div key={role} className="brand-row wide">
              <FontPicker
                label={`${inWords(role)} font`}
                value={kit.fonts[role]?.family}
                placeholder="None"
                onChange={(family) => set(titleOfFont(family))}
              />
              {kit.fonts[role] && (
                <IconButton small icon={X} label={`Remove the ${role} font`} onClick={() => set(null)} />
              )}
            </div>
          );
        })}
      </fieldset>
      <Logos logos={kit.logos} mayChange={Boolean(mayChange)} />
      <fieldset className="controls" disabled={!mayChange}>
        <label className="field wide">
          <span>Guidelines, which agents read</span>
          <DraftInput
            className="input"
            multiline
            maxLength={4000}
            placeholder="Tone, spacing, what to avoid…"
            value={kit.notes}
            onCommit={(notes) => change(editor, () => ({ notes }))}
          />
        </label>
      </fieldset>
      <Files kit={kit} mayChange={Boolean(mayChange)} />
    </div>
  );
}

function Colors({ kit }: { kit: Kit }) {
  const editor = useEditor();
  const recolor = (made: (colors: Kit["colors"]) => Kit["colors"]) =>
    change(editor, ({ colors }) => ({ colors: made(colors) }));
  return (
    <>
      <h3>
        Colours
        <IconButton
          small
          icon={Plus}
          label="Add a colour"
          disabled={kit.colors.length >= MAX_COLORS}
          onClick={() => recolor((colors) => [...colors, { name: `Colour ${colors.length + 1}`, value: "#4f46e5" }])}
        />
      </h3>
      {kit.colors.map(({ name, value }, index) => {
        const set = (fields: object) =>
          recolor((colors) => colors.map((one, at) => (at === index ? { ...one, ...fields } : one)));
        return (
          <div key={index} className="brand-row wide">
            <ColorPopover label={name || "Colour"} value={value} isCustom onChange={(value) => set({ value })} />
            <DraftInput
              className="input"
              aria-label="Colour's name"
              maxLength={40}
              value={name}
              onCommit={(name) => set({ name })}
            />
            <code>{value}</code>
            <IconButton
              small
              icon={X}
              label={`Remove ${name || value}`}
              onClick={() => recolor((colors) => colors.toSpliced(index, 1))}
            />
          </div>
        );
      })}
    </>
  );
}

function Logos({ logos, mayChange }: { logos: Logo[]; mayChange: boolean }) {
  const editor = useEditor();
  const { canvasId } = editor;
  const [doomed, setDoomed] = useState<Logo>();

  async function save(file: File) {
    if (file.size > MAX_LOGO_BYTES) return void toast.error("A logo can be at most 2 MiB.");
    const name = file.name.replace(/\.\w+$/, "").slice(0, 60) || "Logo";
    await told(callTool("save_brand_logo", { canvasId, name, src: await asDataUrl(file) }));
    await loadKit(canvasId);
  }

  function place({ id, width, height }: Logo) {
    const corner = placeFor(editor, LOGO_WIDTH, (LOGO_WIDTH * height) / width);
    void placed(editor, () => callTool("add_brand_logo", { canvasId, logo: id, width: LOGO_WIDTH, ...corner }));
  }

  return (
    <div className="controls" role="group" aria-label="Logos">
      <h3>
        Logos
        <IconButton
          small
          icon={ImagePlus}
          label="Add a logo"
          disabled={!mayChange || logos.length >= MAX_LOGOS}
          onClick={() => chooseFile("image/*", save)}
        />
      </h3>
      {logos.map((logo) => (
        <div key={logo.id} className="brand-row wide">
          <button
            type="button"
            className="brand-logo"
            data-variant={logo.variant}
            title="Place it"
            aria-label={`Place ${logo.name}`}
            onClick={() => place(logo)}
          >
            <img alt="" src={`/api/brand/logos/${logo.id}?canvas=${canvasId}&version=${logo.src}`} />
          </button>
          <fieldset disabled={!mayChange}>
            <DraftInput
              className="input"
              aria-label="Logo's name"
              maxLength={60}
              value={logo.name}
              onCommit={(name) => name && change(editor, () => ({ logos: [{ id: logo.id, name }] }))}
            />
            <select
              className="input"
              aria-label="Logo's use"
              value={logo.variant}
              onChange={({ target }) => {
                const variant = target.value as Logo["variant"];
                change(editor, () => ({ logos: [{ id: logo.id, variant }] }));
              }}
            >
              {VARIANTS.map((variant) => (
                <option key={variant} value={variant}>
                  {inWords(variant)}
                </option>
              ))}
            </select>
          </fieldset>
          {mayChange && (
            <IconButton small icon={Trash2} label={`Remove ${logo.name}`} onClick={() => setDoomed(logo)} />
          )}
        </div>
      ))}
      {doomed && (
        <Confirm
          title={`Remove ${doomed.name}?`}
          action="Remove"
          onClose={() => setDoomed(undefined)}
          onConfirm={() => change(editor, () => ({ removeLogos: [doomed.id] }))}
        />
      )}
    </div>
  );
}

function Files({ kit, mayChange }: { kit: Kit; mayChange: boolean }) {
  const query = { canvas: useEditor().canvasId };
  const [offered, setOffered] = useState<File>();
  const isEmpty = !(kit.name || kit.notes || kit.colors.length || kit.logos.length || Object.keys(kit.fonts).length);
  const take = (body: File) => told(request(FILE, { method: "POST", body, query })).then(() => loadKit(query.canvas));
  const save = () => told(requestFile(FILE, { query }).then((file) => saveFile(file, `${kit.name || "brand"}.kbrand`)));
  return (
    <div className="controls">
      <button
        type="button"
        className="button"
        disabled={!mayChange}
        onClick={() => chooseFile(".kbrand,.json", isEmpty ? take : setOffered)}
      >
        <Upload size={15} aria-hidden /> Import kit
      </button>
      <button type="button" className="button" disabled={isEmpty} onClick={save}>
        <Download size={15} aria-hidden /> Export kit
      </button>
      {offered && (
        <Confirm
          title={`Replace this kit with ${offered.name}?`}
          action="Replace"
          onClose={() => setOffered(undefined)}
          onConfirm={() => take(offered)}
        />
      )}
    </div>
  );
}
