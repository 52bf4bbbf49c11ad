const sampler = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })!;

function sampled(draw: () => void): string {
  sampler.fillStyle = "#ffffff";
  sampler.fillRect(0, 0, 1, 1);
  draw();
  const channels = sampler.getImageData(0, 0, 1, 1).data.subarray(0, 3);
  return `#${Array.from(channels, (channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

/** Any CSS colour as #rrggbb, as it looks on white. */
export const asHex = (color: string) =>
  sampled(() => {
    sampler.fillStyle = color;
    sampler.fillRect(0, 0, 1, 1);
  });

export const cornerColor = (image: HTMLImageElement) => sampled(() => sampler.drawImage(image, 0, 0));

export function isDarkColor(color: string): boolean {
  const rgb = parseInt(asHex(color).slice(1), 16);
  return 0.299 * (rgb >> 16) + 0.587 * ((rgb >> 8) & 255) + 0.114 * (rgb & 255) < 128;
}
