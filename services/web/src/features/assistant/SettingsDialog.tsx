import { Pencil, Trash2 } from "lucide-react";
import { useEffect, useState } from "react";
import { toast } from "sonner";
import { useEditor } from "../../editor/context";
import { Dialog } from "../../ui/Dialog";
import { IconButton } from "../../ui/IconButton";
import { ProviderForm } from "./ProviderForm";
import { type Provider, type Setup, adviceOf, removeProvider } from "./api";
import { loadSetup } from "./providers";
import { showSettings, useAssistant } from "./store";
import "./assistant.css";

const complain = (error: unknown) => toast.error(adviceOf(error));

export default function SettingsDialog() {
  const { canvasId } = useEditor();
  const setup = useAssistant((state) => state.setup);
  const [edited, setEdited] = useState<Provider | "new" | null>(null);
  useEffect(() => void loadSetup(canvasId).catch(complain), [canvasId]);
  if (!setup) return null;
  const isFirst = setup.isOwner && !setup.providers.length;
  const close = () => showSettings(false);
  const description = setup.isOwner
    ? "This server’s editors use these, on your account. Share links do only if you allow it."
    : "Only this server’s owner can change these.";
  return (
    <Dialog title="Assistant settings" description={description} onClose={close}>
      {edited || isFirst ? (
        <ProviderForm
          setup={setup}
          saved={edited === "new" ? null : edited}
          onCancel={isFirst ? close : () => setEdited(null)}
          onSaved={() => loadSetup(canvasId).then(isFirst ? close : () => setEdited(null), complain)}
        />
      ) : (
        <>
          <Providers setup={setup} onEdit={setEdited} />
          <footer>
            {setup.isOwner && (
              <button className="button" onClick={() => setEdited("new")}>
                Add a provider
              </button>
            )}
            <button className="button primary" onClick={close}>
              Done
            </button>
          </footer>
        </>
      )}
    </Dialog>
  );
}

function Providers({ setup, onEdit }: { setup: Setup; onEdit: (provider: Provider) => void }) {
  const { canvasId } = useEditor();
  const [doomed, setDoomed] = useState<string>();
  const lacksKey = ({ key, kind }: Provider) =>
    key === "unreadable" || (key === "none" && setup.presets[kind]?.key === "required");
  const remove = (id: string) =>
    removeProvider(id)
      .then(() => loadSetup(canvasId))
      .catch(complain);
  return (
    <ul className="assistant-rows" aria-label="Providers">
      {setup.providers.map((provider, index) => (
        <li key={provider.id}>
          <div>
            <span className="clipped">
              {provider.name} {index === 0 && <span className="badge">Default</span>}{" "}
              {provider.guests && <span className="badge">Share links</span>}{" "}
              {lacksKey(provider) && <span className="badge lacking">Needs its key</span>}
            </span>
            <span className="clipped muted">{[provider.model, provider.baseUrl].filter(Boolean).join(" · ")}</span>
          </div>
          {setup.isOwner && (
            <IconButton small icon={Pencil} label={`Change ${provider.name}`} onClick={() => onEdit(provider)} />
          )}
          {doomed === provider.id ? (
            <button className="button small danger" autoFocus onClick={() => remove(provider.id)}>
              Remove, with its key
            </button>
          ) : (
            setup.isOwner && (
              <IconButton
                small
                icon={Trash2}
                label={`Remove ${provider.name}`}
                onClick={() => setDoomed(provider.id)}
              />
            )
          )}
        </li>
      ))}
    </ul>
  );
}
