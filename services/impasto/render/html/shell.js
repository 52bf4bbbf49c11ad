// Runs in the outer frame. It holds a block's frame, and its policy forbids that frame to navigate anywhere.
"use strict";
{
  let newest;

  /** The old frame stays until the new one has drawn, so that an edit does not flicker. */
  window.show = (page) =>
    new Promise((resolve) => {
      const frame = (newest = document.createElement("iframe"));
      frame.sandbox = "allow-scripts";
      frame.title = "Content";
      frame.srcdoc = document.documentElement.dataset.block;
      let loads = 0;
      frame.addEventListener("load", () => {
        if (!loads++) return frame.contentWindow.postMessage({ page }, "*");
        frame.remove();
        resolve({ problems: ["A block cannot go to another address."] });
      });
      window.onmessage = (event) => {
        if (event.source !== frame.contentWindow) return;
        if (event.data?.shown) {
          for (const old of document.querySelectorAll("iframe")) if (old !== frame) old.remove();
          resolve(event.data);
        }
        if (parent !== window) parent.postMessage(event.data, "*");
      };
      document.body.append(frame);
    });

  addEventListener("message", ({ source, data }) => {
    if (source !== parent || parent === window) return;
    if (data.page) void window.show(data.page);
    else newest?.contentWindow.postMessage({ action: data.action }, "*");
  });
}
