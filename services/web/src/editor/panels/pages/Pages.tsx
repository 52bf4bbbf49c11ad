import { ArrowDown, ArrowUp, Ellipsis, File, Frame, Pencil, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import type { Filled } from "../../../model/records";
import { DraftInput } from "../../../ui/DraftInput";
import { IconButton } from "../../../ui/IconButton";
import { Menu, MenuItem, MenuSeparator } from "../../../ui/Menu";
import { oneLine } from "../../../ui/words";
import { setting } from "../../actions";
import { useEditor, useEditorState } from "../../context";
import { goToPage } from "../../framing";
import { SizePicker } from "../properties/CanvasSettings";
import { Control } from "../properties/Control";
import { fieldsOf } from "../properties/fields";
import { type Entry, type Part, addBoard, addPage, move, ordered, remove, showBoard } from "./structure";
import "./pages.css";

export function Pages() {
  const editor = useEditor();
  const [pages, page] = [useEditorState((state) => state.pages), useEditorState((state) => state.page)];
  const boards = ordered(useEditorState((state) => state.boards));
  const [openBoard, setOpenBoard] = useState<string>();
  return (
    <div className="pages">
      <header>
        <h2>Pages</h2>
        {editor.canEdit && <IconButton small icon={Plus} label="Add page" onClick={() => addPage(editor)} />}
      </header>
      <ul aria-label="Pages">
        {pages.map(({ id }, index) => (
          <Row
            key={id}
            root="pages"
            entries={pages}
            index={index}
            isCurrent={id === page}
            onOpen={() => goToPage(editor, id)}
          />
        ))}
      </ul>
      <header>
        <h2>Boards on this page</h2>
        {editor.canEdit && <IconButton small icon={Plus} label="Add board" onClick={() => addBoard(editor)} />}
      </header>
      {!boards.length && <p className="note">A board is an area of a fixed size, which can be exported by itself.</p>}
      <ul aria-label="Boards">
        {boards.map((board, index) => (
          <Row
            key={board.id}
            root="boards"
            entries={boards}
            index={index}
            detail={`${board.width} × ${board.height}`}
            isCurrent={board.id === openBoard}
            onOpen={() => (showBoard(editor, board), setOpenBoard(board.id === openBoard ? undefined : board.id))}
          >
            {board.id === openBoard && editor.canEdit && <BoardFields board={board} />}
          </Row>
        ))}
      </ul>
    </div>
  );
}

function BoardFields({ board }: { board: Filled<"boards"> }) {
  const subject = { root: "boards", record: { ...board } } as const;
  return (
    <div className="controls">
      <SizePicker subject={subject} />
      {fieldsOf([subject]).map((field) => field.name !== "name" && <Control key={field.name} field={field} />)}
    </div>
  );
}

interface RowProps {
  root: Part;
  entries: Entry[];
  index: number;
  detail?: string;
  isCurrent: boolean;
  onOpen: () => void;
  children?: ReactNode;
}

function Row({ root, entries, index, detail, isCurrent, onOpen, children }: RowProps) {
  const editor = useEditor();
  const [isRenaming, setRenaming] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const entry = entries[index]!;
  const [name, Icon] = [entry.name || entry.id, root === "pages" ? File : Frame];
  const moveTo = (to: number) => () => move(editor, root, entries, index, to);
  return (
    <li>
      <div className="entry" data-current={isCurrent}>
        <button
          ref={button}
          aria-current={isCurrent}
          onClick={onOpen}
          onDoubleClick={() => setRenaming(editor.canEdit)}
          onKeyDown={({ key }) => key === "F2" && setRenaming(editor.canEdit)}
        >
          <Icon size={15} strokeWidth={1.75} aria-hidden />
          <span className="clipped">{name}</span>
          {detail && <small>{detail}</small>}
        </button>
        {isRenaming && (
          <DraftInput
            className="input"
            aria-label={root === "pages" ? "Page name" : "Board name"}
            autoFocus
            maxLength={200}
            value={entry.name}
            onCommit={(text) => oneLine(text) && editor.commit([setting(root, entry.id, { name: oneLine(text) })])}
            onDone={(byKey) => (byKey && button.current?.focus(), setRenaming(false))}
          />
        )}
        {editor.canEdit && (
          <Menu button={<IconButton small icon={Ellipsis} label={`Actions for ${name}`} />}>
            <MenuItem icon={Pencil} label="Rename" shortcut="F2" onSelect={() => setRenaming(true)} />
            <MenuItem icon={ArrowUp} label="Move up" disabled={index === 0} onSelect={moveTo(index - 1)} />
            <MenuItem
              icon={ArrowDown}
              label="Move down"
              disabled={index === entries.length - 1}
              onSelect={moveTo(index + 1)}
            />
            <MenuSeparator />
            <MenuItem
              icon={Trash2}
              label="Remove"
              danger
              disabled={root === "pages" && entries.length === 1}
              onSelect={() => remove(editor, root, entry)}
            />
          </Menu>
        )}
      </div>
      {children}
    </li>
  );
}
