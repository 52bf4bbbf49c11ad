import { Braces } from "lucide-react";
import type { Feature } from "../../editor/features";
import { VariablesPanel } from "./VariablesPanel";

export default {
  sides: [{ side: "variables", label: "Variables", icon: Braces, writes: true, Content: VariablesPanel }],
} satisfies Feature;
