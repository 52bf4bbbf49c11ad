// Runs in the outer frame. It holds a block's frame, and its policy forbids that frame to navigate anywhere.
"use strict";
{
  const MOST_KEPT = 8;
  let newest;

  /** Making a frame costs more than drawing in it, so those with a `reuse` key wait unseen for their next turn. */
  window.putAway = (spared) => {
    const frames = [...document.querySelectorAll("iframe")];
    for (const frame of frames.filter((frame) => frame !== spared)) {
      if (frame.reuse && frames.indexOf(frame) >= frames.length - MOST_KEPT) frame.style.opacity = 0;
      else frame.remove();
    }
  };

  /** The old frame stays until the new one has drawn, so that an edit does not flicker. */
  window.show = (page) =>
    new Promise((resolve) => {
      const kept = page.reuse && [...document.querySelectorAll("iframe")].find(({ reuse }) => reuse === page.reuse);
      const frame = (newest = kept || document.createElement("iframe"));
      const send = () => frame.contentWindow.postMessage({ page }, "*");
      let loads = kept ? 1 : 0;
      frame.onload = () => {
        if (!loads++) return send();
        frame.remove();
        if (parent !== window) parent.postMessage({ ran: true }, "*");
        resolve({ problems: ["A block cannot go to another address."] });
      };
      window.onmessage = (event) => {
        if (event.source !== frame.contentWindow) return;
        if (event.data?.shown) {
          frame.reuse = !event.data.spent && page.reuse;
          window.putAway(frame);
          resolve(event.data);
        }
        if (parent !== window) parent.postMessage(event.data, "*");
      };
      frame.style.opacity = 1;
      if (kept) return send();
      frame.sandbox = "allow-scripts";
      frame.title = "Content";
      frame.srcdoc = document.documentElement.dataset.block;
      document.body.append(frame);
    });

  addEventListener("message", ({ source, data }) => {
    if (source !== parent || parent === window) return;
    if (!data.page) return newest?.contentWindow.postMessage({ action: data.action }, "*");
    parent.postMessage({ started: true }, "*");
    void window.show(data.page);
  });
}
