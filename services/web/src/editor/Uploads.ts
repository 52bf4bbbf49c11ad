import { openDB } from "idb";
import { toBase64, toHexString } from "lib0/buffer";
import { digest } from "lib0/hash/sha256";
import { toast } from "sonner";
import { Refusal, request } from "../api/http";
import { MAX_FILE_BYTES } from "../generated/model";

export interface Upload {
  src: string;
  width: number;
  height: number;
}

const TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml"];
const MAX_PIXELS = 64_000_000;
const RETRY_MS = 3000;
const OUTBOX = "impasto/uploads";

const pathOf = (canvasId: string, src: string) => `/api/canvases/${canvasId}/files/${src}`;
const outbox = () => openDB(OUTBOX, 1, { upgrade: (db) => db.createObjectStore("files") });
const refusal = (reason: string) => new Refusal("INVALID_IMAGE", reason, "");

/** This browser's own copies of images that were added offline, by their path on the server. */
const localUrls = new Map<string, string>();

export const imageUrl = (canvasId: string, src: string) =>
  localUrls.get(pathOf(canvasId, src)) ?? pathOf(canvasId, src);

/** Sends images to the server. One that is added offline waits in IndexedDB, under the hash that it will have there. */
export class Uploads {
  private readonly waiting = new Map<string, Blob>();
  private isSending = false;

  constructor(
    private readonly canvasId: string,
    private readonly onChange: () => void,
  ) {}

  get isWaiting(): boolean {
    return this.waiting.size > 0;
  }

  /** The replica tells the person if IndexedDB does not work. */
  async load(): Promise<void> {
    try {
      // Most browsers never need an outbox, and making one would hold up the opening of the canvas.
      if ((await indexedDB.databases?.())?.every(({ name }) => name !== OUTBOX)) return;
      const db = await outbox();
      for (const path of await db.getAllKeys("files", IDBKeyRange.bound(this.path(""), this.path("g"))))
        await this.hold(`${path}`, await db.get("files", path));
    } catch {}
  }

  /** Throws a `Refusal` if the file is no image that a canvas can hold. */
  async add(file: Blob): Promise<Upload> {
    if (file.size > MAX_FILE_BYTES) throw refusal("An image can be at most 32 MiB.");
    try {
      return await this.send(file);
    } catch (error) {
      if (error instanceof Refusal) throw error;
    }
    const content = new Uint8Array(await file.arrayBuffer());
    // A copy, as the file on disk may be gone by the time that it can be sent.
    const copy = new Blob([content], { type: file.type });
    const upload = { ...(await sizeOf(copy)), src: toHexString(digest(content)) };
    await outbox()
      .then((db) => db.put("files", copy, this.path(upload.src)))
      .catch(() => {});
    await this.hold(this.path(upload.src), copy);
    void this.sendWaiting();
    return upload;
  }

  /** Bring an image along from another canvas, since each canvas keeps its own. */
  async copy(canvasId: string, src: string): Promise<void> {
    const unsent = await outbox()
      .then((db) => db.get("files", pathOf(canvasId, src)))
      .catch(() => {});
    if (unsent) return void (await this.add(unsent));
    const response = await fetch(pathOf(canvasId, src));
    if (!response.ok) throw refusal("An image could not be read from the canvas that it was copied from.");
    await this.add(await response.blob());
  }

  async sendWaiting(): Promise<void> {
    if (this.isSending) return;
    this.isSending = true;
    for (const [path, file] of this.waiting) {
      const error = await this.send(file).then(
        () => null,
        (reason: unknown) => reason,
      );
      if (error instanceof Refusal && ["INVALID_IMAGE", "TOO_LARGE"].includes(error.code)) {
        toast.error("An image that was added offline was not saved.", { description: error.reason, duration: 15_000 });
      } else if (error) {
        setTimeout(() => void this.sendWaiting(), RETRY_MS);
        break;
      }
      await outbox()
        .then((db) => db.delete("files", path))
        .catch(() => {});
      this.waiting.delete(path);
      this.onChange();
    }
    this.isSending = false;
  }

  private path(src: string): string {
    return pathOf(this.canvasId, src);
  }

  private send(file: Blob): Promise<Upload> {
    return request(`/api/canvases/${this.canvasId}/files`, { method: "POST", body: file });
  }

  private async hold(path: string, file: Blob): Promise<void> {
    this.waiting.set(path, file);
    // An SVG at a blob: address would run as this site if it were opened in a tab of its own.
    const isSvg = file.type === "image/svg+xml";
    localUrls.set(
      path,
      isSvg
        ? `data:${file.type};base64,${toBase64(new Uint8Array(await file.arrayBuffer()))}`
        : URL.createObjectURL(file),
    );
    this.onChange();
  }
}

/** The server's checks, as far as a browser can make them. */
async function sizeOf(file: Blob): Promise<{ width: number; height: number }> {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(file) });
  const isReadable =
    TYPES.includes(file.type) &&
    (await image.decode().then(
      () => true,
      () => false,
    ));
  URL.revokeObjectURL(image.src);
  if (!isReadable) throw refusal("The image cannot be read. Use PNG, JPEG, GIF, WebP or SVG.");
  const [width, height] = [image.naturalWidth || 300, image.naturalHeight || 300];
  if (width * height > MAX_PIXELS) throw refusal("An image can have at most 64 million pixels.");
  return { width, height };
}
