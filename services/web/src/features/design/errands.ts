import { toast } from "sonner";
import { messageOf, post, request, requestFile } from "../../api/http";
import type { Editor } from "../../editor/Editor";
import { runCommand } from "../../editor/commands/registry";

interface Errand {
  id: string;
  type: "download" | "copy" | "command";
  sender: string;
  name: string;
  src?: string;
}

/** For each command of run_command that only an editor can run, its own name for it. */
const COMMANDS: Record<string, string> = {
  "view.toggle-rulers": "rulers",
  "view.toggle-snapping": "snap",
  "view.lock-aspect": "keepAspect",
  "tools.select": "tool.select",
  "tools.pan": "tool.hand",
  "tools.brush": "tool.freehand",
  "tools.eraser": "tool.eraser",
  "tools.crop": "crop",
};

/** Do what agents have left for this person, and offer their pictures. */
export function runErrands(editor: Editor): void {
  if (!editor.canEdit) return;
  const path = `/api/canvases/${editor.canvasId}/errands`;
  async function collect(): Promise<void> {
    const { errands } = await post<{ errands: Errand[] }>(path, {});
    for (const errand of errands) {
      if (errand.type !== "command") offer(editor, errand, `${path}/${errand.id}`);
      else if (errand.name in COMMANDS) runCommand(editor, COMMANDS[errand.name]!);
    }
  }
  // What cannot be fetched now is still there when the connection next opens.
  const check = () => void collect().catch(() => {});
  editor.connection.on("opened", check);
  editor.connection.on("notice", ({ type }) => type === "errand" && check());
}

function offer({ canvasId }: Editor, { id, type, sender, name, src }: Errand, path: string): void {
  const file = `/api/canvases/${canvasId}/files/${src}`;
  const done = () => void request(path, { method: "DELETE" }).catch(() => {});
  async function take(): Promise<void> {
    if (type === "copy") await navigator.clipboard.write([new ClipboardItem({ "image/png": requestFile(file) })]);
    else Object.assign(document.createElement("a"), { href: file, download: name }).click();
  }
  toast(`${sender} has a picture for you.`, {
    id,
    description: name,
    duration: Infinity,
    action: {
      label: type === "copy" ? "Copy" : "Download",
      onClick: () =>
        void take().then(done, (error) =>
          toast.error(error instanceof DOMException ? error.message : messageOf(error)),
        ),
    },
    cancel: { label: "Dismiss", onClick: done },
  });
}
