import { useEditorState } from "../context";

export function Boards() {
  const boards = useEditorState((state) => state.boards);
  const { width, height } = useEditorState((state) => state.settings);
  return (
    <>
      {width && height && <div className="board primary" style={{ width, height }} />}
      {boards.map(({ id, name, x, y, fill, ...size }) => (
        <div
          key={id}
          className="board"
          style={{ left: x, top: y, width: size.width, height: size.height, background: fill }}
        >
          <span>{name}</span>
        </div>
      ))}
    </>
  );
}
