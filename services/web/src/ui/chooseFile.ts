/** Open the browser's file picker. */
export function chooseFile(accept: string, chosen: (file: File) => void): void {
  const input = Object.assign(document.createElement("input"), { type: "file", accept });
  input.onchange = () => input.files?.[0] && chosen(input.files[0]);
  input.click();
}
