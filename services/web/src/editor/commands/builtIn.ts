import { ARRANGE } from "./arrange";
import { ARROWS } from "./arrows";
import { EDIT } from "./edit";
import { registerCommands } from "./registry";
import { VIEW } from "./view";

registerCommands(...EDIT, ...ARROWS, ...ARRANGE, ...VIEW);
