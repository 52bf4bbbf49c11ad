import { useEditorState } from "../context";

export function Boards() {
  const boards = useEditorState((state) => state.boards);
  const { width, height, radius } = useEditorState((state) => state.settings);
  const active = useEditorState((state) => state.board);
  return (
    <>
      {width && height && <div className="board primary" style={{ width, height, borderRadius: radius }} />}
      {boards.map(({ id, name, x, y, fill, ...size }) => (
        <div
          key={id}
          className="board"
          data-active={id === active}
          style={{ left: x, top: y, width: size.width, height: size.height, background: fill }}
        >
          <span>{name}</span>
        </div>
      ))}
    </>
  );
}
