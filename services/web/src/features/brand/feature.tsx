import { SwatchBook } from "lucide-react";
import { post } from "../../api/http";
import type { Editor } from "../../editor/Editor";
import type { Feature } from "../../editor/features";
import { forgetPages } from "../../kinds/html/pages";
import { findFamily } from "../../ui/fonts";
import { BrandPanel } from "./BrandPanel";

/** A canvas that came from another server may use families that this one has yet to fetch. */
function start({ canvasId }: Editor): void {
  post<{ families: string[] }>(`/api/canvases/${canvasId}/fonts`, {}).then(
    ({ families }) => {
      if (families.length) forgetPages();
      for (const family of families) void findFamily(family);
    },
    () => {}, // The editor itself says when the server is away.
  );
}

export default {
  start,
  sides: [{ side: "brand", label: "Brand kit", icon: SwatchBook, writes: true, Content: BrandPanel }],
} satisfies Feature;
