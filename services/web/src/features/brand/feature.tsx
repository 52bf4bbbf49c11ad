import { SwatchBook } from "lucide-react";
import { registerCommands } from "../../editor/commands/registry";
import type { Feature } from "../../editor/features";
import { showSide } from "../../editor/panels/layout";
import { BrandPanel } from "./BrandPanel";

const panel = { label: "Brand kit", icon: SwatchBook, writes: true };

registerCommands({ ...panel, id: "panel.brand", group: "View", run: () => showSide("brand") });

export default { sides: [{ ...panel, side: "brand", Content: BrandPanel }] } satisfies Feature;
