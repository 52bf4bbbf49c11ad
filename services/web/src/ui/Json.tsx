/** A call's arguments or its result. */
export const Json = ({ label, text }: { label: string; text: string }) => (
  <>
    <p className="muted">{label}</p>
    <pre className="json" tabIndex={0} role="group" aria-label={label}>
      {indented(text)}
    </pre>
  </>
);

/** What was cut short, or was malformed to begin with, is shown as it is. */
function indented(text: string): string {
  try {
    return JSON.stringify(JSON.parse(text), null, 1);
  } catch {
    return text;
  }
}
