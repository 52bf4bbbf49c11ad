import { Braces } from "lucide-react";
import { registerCommands } from "../../editor/commands/registry";
import type { Feature } from "../../editor/features";
import { showSide } from "../../editor/panels/layout";
import { VariablesPanel } from "./VariablesPanel";

const panel = { label: "Variables", icon: Braces, writes: true };

registerCommands({ ...panel, id: "panel.variables", group: "View", run: () => showSide("variables") });

export default { sides: [{ ...panel, side: "variables", Content: VariablesPanel }] } satisfies Feature;
