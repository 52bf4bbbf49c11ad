// Bundled for the browser by snapshots.py, for all the checks beside Excalidraw.
import { convertToExcalidrawElements, exportToBlob, loadFromBlob } from "@excalidraw/excalidraw";

let elements;

/** Plain boxes as Impasto draws them: solid, with no hand-drawn roughness. */
window.load = (boxes) => {
  const look = { type: "rectangle", roughness: 0, fillStyle: "solid", roundness: { type: 3, value: 8 } };
  elements = convertToExcalidrawElements(
    boxes.map(({ x, y, width, height, fill, text }) => {
      return { ...look, x, y, width, height, backgroundColor: fill, label: { text, fontSize: 16, fontFamily: 6 } };
    }),
  );
};

window.snapshot = async (maxWidthOrHeight, x) => {
  elements = elements.with(1, { ...elements[1], x });
  const started = performance.now();
  const blob = await exportToBlob({ elements, files: null, mimeType: "image/png", maxWidthOrHeight });
  const milliseconds = performance.now() - started;
  const { width, height } = await createImageBitmap(blob);
  return { milliseconds, size: Math.max(width, height) };
};

/** What Excalidraw makes of a file when a person opens it. */
window.opened = (text) => loadFromBlob(new Blob([text], { type: "application/json" }), null, null);

/** Its PNG of a file, as a data: URL. */
window.pictured = async (text, maxWidthOrHeight) => {
  const blob = await exportToBlob({ ...(await window.opened(text)), exportPadding: 32, maxWidthOrHeight });
  const reader = new FileReader();
  await new Promise((resolve) => ((reader.onload = resolve), reader.readAsDataURL(blob)));
  return reader.result;
};
