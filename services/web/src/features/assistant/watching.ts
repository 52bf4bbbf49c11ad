import { instance } from "../../api/http";
import type { Editor } from "../../editor/Editor";
import { reveal, zoomToFit } from "../../editor/framing";
import { useTogether } from "../../editor/together/store";

let stopWatching = () => {};

/** Keep what the assistant draws from now on in view, until the person pans, zooms, draws or types. */
export function watchDrawing(editor: Editor): void {
  const drawn = new Set<string>();
  const { user, canvasId } = editor.session;
  const ownInstance = canvasId ? `assistant.${instance}` : "assistant";
  let { camera, settings } = editor.state;
  stopWatching();
  const stopAgents = useTogether.subscribe(({ agents }, before) => {
    const own = agents.find(({ actor }) => actor.instance === ownInstance && actor.user === user);
    if (!own || before.agents.includes(own)) return;
    if (editor.state.camera !== camera) return stopWatching();
    for (const id of own.ids) drawn.add(id);
    const { width, height } = editor.state.settings;
    if (width !== settings.width || height !== settings.height) zoomToFit(editor);
    else reveal(editor, [...drawn]);
    ({ camera, settings } = editor.state);
  });
  const stopEditor = editor.store.subscribe(({ preview, editing }) => (preview.size || editing) && stopWatching());
  stopWatching = () => (stopAgents(), stopEditor());
}
