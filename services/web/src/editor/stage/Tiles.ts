import { type Box, clamp, grown, touches, union } from "../../model/geometry";
import { reachOf } from "../../model/hits";
import { sourceOf, stretchOf, turnOf } from "../../model/lifting";
import type { Element } from "../../model/records";
import { useTheme } from "../../ui/theme";
import type { Editor } from "../Editor";
import { inView } from "../camera";
import { Images } from "./Images";
import { type Easel, isPaintedAt, paintElement } from "./painting";

/** In device pixels. */
const SIDE = 256;
/** How long the zoom must rest before the tiles are painted for it. Until then they are stretched. */
const SETTLE_MS = 120;
/** How long a frame may paint for a new zoom. What is left waits for the next, behind the stretched tiles. */
const FRAME_MS = 12;
/** Past this many changes at once, it is quicker to paint all tiles than to find out which. */
const MANY = 400;

interface Tile {
  canvas: HTMLCanvasElement;
  /** Until it has one, the canvas is blank, and has no pixels to keep or to show. */
  pen?: CanvasRenderingContext2D;
  box: Box;
  /** The part that is out of date. */
  stale: Box | undefined;
}

/**
 * Paints a crowded view on a grid of bitmaps. Panning only moves them, and a change repaints only the part of a tile
 * that it touches. What a large gesture has lifted is painted on tiles of its own, which it only transforms.
 */
export class Tiles {
  private readonly tiles = new Map<string, Tile>();
  private readonly images: Images;
  private readonly stops: (() => void)[];
  private scale = 0;
  private shownScale = 1;
  private zoomedAt = 0;
  private frame = 0;
  private hasLetters = false;
  /** The page still shows the tiles of another scale. */
  private isRescaling = false;
  /** Since the last frame, so that what it shows will not do for another. */
  private isChanged = false;

  constructor(
    private readonly editor: Editor,
    private readonly holder: HTMLElement,
    private readonly isLifted: boolean,
  ) {
    this.images = new Images(editor.canvasId, () => this.outdate());
    const changed = (elements: Element[]) => this.changed(elements);
    const reletter = () => this.hasLetters && this.outdate();
    if (!isLifted) editor.sheet.on("changed", changed);
    document.fonts.addEventListener("loadingdone", reletter);
    this.stops = [
      () => editor.sheet.off("changed", changed),
      () => document.fonts.removeEventListener("loadingdone", reletter),
      useTheme.subscribe(() => this.images.size && this.outdate()),
      editor.store.subscribe(({ camera, editing, settings, elements, lifted }, before) => {
        if (isLifted ? elements !== before.elements : lifted?.ids !== before.lifted?.ids) this.outdate();
        if (camera.zoom !== before.camera.zoom) this.zoomedAt = performance.now();
        if (camera !== before.camera || lifted !== before.lifted) this.soon();
        if (settings.background !== before.settings.background) this.outdate();
        if (editing !== before.editing)
          this.changed([editing, before.editing].flatMap((id) => editor.element(id ?? "") ?? []));
      }),
    ];
    this.update();
  }

  stop(): void {
    for (const stop of this.stops) stop();
    cancelAnimationFrame(this.frame);
    this.frame = -1;
    this.holder.replaceChildren();
  }

  private changed(elements: Element[]): void {
    if (elements.length > MANY) this.outdate();
    else for (const element of elements) this.outdate(reachOf(element));
  }

  private outdate(region?: Box): void {
    this.isChanged = true;
    for (const tile of this.tiles.values())
      if (!region || touches(region, tile.box))
        tile.stale = union([region ?? tile.box, tile.stale ?? region ?? tile.box]);
    this.soon();
  }

  private soon(): void {
    this.frame ||= requestAnimationFrame(() => ((this.frame = 0), this.update()));
  }

  private update(): void {
    const { camera } = this.editor.state;
    const lifted = this.isLifted && this.editor.state.lifted;
    // What shrinks gets coarser tiles, or the window would take ever more of them.
    const stretch = lifted ? 2 ** Math.round(Math.log2(Math.min(...stretchOf(lifted.matrix)))) : 1;
    const wanted = camera.zoom * devicePixelRatio * stretch;
    if (wanted !== this.scale) {
      const isZooming = performance.now() - this.zoomedAt < SETTLE_MS && wanted / this.scale > 0.6;
      if (isZooming && this.tiles.size) this.soon();
      else this.rescale(wanted);
    }
    const [view, side] = [lifted ? sourceOf(inView(camera), lifted) : inView(camera), SIDE / this.scale];
    for (const [key, tile] of this.tiles) {
      if (touches(grown(view, 3 * side), tile.box)) continue;
      tile.canvas.remove();
      this.tiles.delete(key);
    }
    // All that shows is painted now, and of the ring around it one tile a frame, ready for a pan.
    const stale = this.covering(grown(view, side)).filter((tile) => tile.stale);
    const shown = stale.filter(({ box }) => touches(view, box));
    const isHurried = this.isChanged || !this.isRescaling;
    const [easel, until] = [stale.length ? this.easel() : undefined, performance.now() + FRAME_MS];
    this.isChanged = false;
    for (const tile of shown.length ? shown : stale.slice(0, 1)) {
      this.paint(tile, easel!);
      if (!isHurried && performance.now() > until) break;
    }
    this.hasLetters ||= !!easel?.hasLetters;
    if (stale.some((tile) => tile.stale)) this.soon();
    if (this.isRescaling && !shown.some((tile) => tile.stale)) {
      [this.isRescaling, this.shownScale] = [false, this.scale];
      this.holder.replaceChildren(...Array.from(this.tiles.values(), ({ canvas }) => canvas));
    }
    this.place(lifted ? lifted.matrix : new DOMMatrix());
  }

  private place(matrix: DOMMatrixReadOnly): void {
    const [{ style }, [sx, sy]] = [this.holder, stretchOf(matrix)];
    style.translate = `${matrix.e}px ${matrix.f}px`;
    style.rotate = `${turnOf(matrix)}deg`;
    style.scale = `${sx / this.shownScale} ${sy / this.shownScale}`;
  }

  private rescale(scale: number): void {
    // After a leap, the old tiles would cover little of the window, or be a blur.
    this.isChanged ||= !(scale / this.scale > 0.5 && scale / this.scale < 2);
    [this.scale, this.isRescaling] = [scale, true];
    this.tiles.clear();
  }

  private covering({ x, y, width, height }: Box): Tile[] {
    const [side, found] = [SIDE / this.scale, [] as Tile[]];
    for (let row = Math.floor(y / side); row * side < y + height; row++) {
      for (let column = Math.floor(x / side); column * side < x + width; column++) {
        const key = `${column} ${row}`;
        if (!this.tiles.has(key)) {
          const canvas = Object.assign(document.createElement("canvas"), { width: SIDE, height: SIDE });
          canvas.style.translate = `${column * SIDE}px ${row * SIDE}px`;
          const box = { x: column * side, y: row * side, width: side, height: side };
          this.tiles.set(key, { canvas, box, stale: box });
          if (!this.isRescaling) this.holder.append(canvas);
        }
        found.push(this.tiles.get(key)!);
      }
    }
    return found;
  }

  private paint(tile: Tile, easel: Easel): void {
    const [{ box, stale }, { scale }] = [tile, this];
    const edge = (at: number, round: (value: number) => number) => clamp(round(at * scale), 0, SIDE);
    const [left, top] = [edge(stale!.x - box.x, Math.floor), edge(stale!.y - box.y, Math.floor)];
    const [width, height] = [
      edge(stale!.x + stale!.width - box.x, Math.ceil) - left,
      edge(stale!.y + stale!.height - box.y, Math.ceil) - top,
    ];
    const region = { x: box.x + left / scale, y: box.y + top / scale, width: width / scale, height: height / scale };
    const elements = this.elementsIn(grown(region, 1 / scale));
    tile.stale = undefined;
    if (!tile.pen && !elements.length) return;
    const pen = (tile.pen ??= tile.canvas.getContext("2d")!);
    pen.save();
    pen.beginPath();
    pen.rect(left, top, width, height);
    pen.clip();
    pen.clearRect(left, top, width, height);
    pen.setTransform(scale, 0, 0, scale, -box.x * scale, -box.y * scale);
    pen.lineCap = pen.lineJoin = "round";
    const { editing } = this.editor.state;
    for (const element of elements)
      if (isPaintedAt(element, scale) && element.id !== editing) paintElement(pen, element, easel);
    pen.restore();
  }

  private elementsIn(region: Box): Element[] {
    const { sheet } = this.editor;
    return this.isLifted ? sheet.liftedFrom(region) : sheet.lifted ? sheet.grounded(region) : sheet.drawn(region);
  }

  private easel(): Easel {
    const photoFilter = this.images.size ? getComputedStyle(this.holder).getPropertyValue("--photo-filter") : "none";
    return {
      scale: this.scale,
      paper: this.editor.state.settings.background,
      photoFilter,
      images: this.images,
    };
  }
}
