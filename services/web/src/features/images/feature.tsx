import { ImagePlus } from "lucide-react";
import type { Actor } from "../../api/history";
import type { Editor } from "../../editor/Editor";
import type { Feature } from "../../editor/features";
import { showSide } from "../../editor/panels/layout";
import { ImageSearch, useSearches } from "./ImageSearch";
import "./images.css";

/** An agent searches so that a person can choose, so its results open the panel. */
function start(editor: Editor): void {
  editor.connection.on("notice", ({ type, by }) => {
    if (type !== "images") return;
    useSearches.setState(({ count }) => ({ count: count + 1 }));
    if ((by as Actor).kind === "agent") showSide("images");
  });
}

export default {
  start,
  sides: [{ side: "images", label: "Find images", icon: ImagePlus, writes: true, Content: ImageSearch }],
} satisfies Feature;
