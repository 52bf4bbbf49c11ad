// Runs in the inner frame, and shows one block. No other script can start there: see shell.py.
"use strict";
{
  // A content security policy does not cover WebRTC.
  for (const name of Object.getOwnPropertyNames(window)) if (/^(webkit)?RTC/.test(name)) delete window[name];

  const { parent } = window; // A script may well use the name for something else.
  const root = document.documentElement;
  const actions = new Map();
  const problems = [];
  const failed = (error) => problems.push(`${error?.message ?? error}`.slice(0, 200));
  const tell = (message) => parent.postMessage(message, "*");
  const dashed = (name) => (name.startsWith("--") ? name : `--${name}`);
  const api = {
    log: console.log,
    warn: console.warn,
    error: console.error,
    refresh() {},
    registerAction: (label, run) => actions.set(label, run),
    getVariable: (name) => getComputedStyle(root).getPropertyValue(dashed(name)).trim(),
    setVariable: (name, value) => root.style.setProperty(dashed(name), value),
    content: () => ({}),
    document,
    shadowRoot: document,
    host: root,
    get root() {
      return document.body;
    },
  };
  addEventListener("error", (event) => (failed(event.error ?? event.message), event.preventDefault()));
  addEventListener("unhandledrejection", (event) => (failed(event.reason), event.preventDefault()));

  function declare(fonts, files) {
    const sources = {};
    for (const { family, weight, italic, range, url } of fonts) {
      const unicodeRange = (range ?? "0-10FFFF").replace(/\S+/g, "U+$&").replaceAll(" ", ",");
      const traits = { weight, style: italic ? "italic" : "normal", unicodeRange };
      // From a URL, a file is decoded only if some text needs it.
      const source = files[url] && (sources[url] ??= `url(${URL.createObjectURL(files[url])})`);
      if (source) document.fonts.add(new FontFace(family, source, traits));
    }
  }

  /** The server shows one script many times in a frame, with other values. Each time starts from a blank page. */
  function clear() {
    problems.length = 0;
    for (const name of root.getAttributeNames()) root.removeAttribute(name);
    document.head.replaceChildren(document.head.firstChild);
    root.replaceChildren(document.head, document.createElement("body"));
  }

  let isUsed = false;

  async function show({ html, css, script, fonts, files, still }) {
    if (isUsed) clear();
    else declare(fonts, files);
    isUsed = true;
    const { body } = document;
    document.head.appendChild(document.createElement("style")).textContent = css;
    body.innerHTML = html;
    const hasBareText = [...body.childNodes].some((node) => node instanceof Text && node.data.trim());
    body.toggleAttribute("data-wrapped", !hasBareText);
    if (/getContext|getBoundingClientRect|getBBox|(offset|client|scroll)(Width|Height)/.test(script))
      await Promise.allSettled([...document.fonts].map((face) => face.load())); // It may measure or paint text.
    const { log, warn, error, host, shadowRoot } = api;
    const safeQuerySelector = (selector) => document.querySelector(selector);
    Object.assign(window, { htmlBlockAPI: api, log, warn, error, host, root: body, shadowRoot, safeQuerySelector });
    const globals = Object.keys(window).length;
    try {
      new Function(script)();
      document.dispatchEvent(new Event("DOMContentLoaded", { bubbles: true }));
      dispatchEvent(new Event("load"));
    } catch (error) {
      failed(error);
    }
    tell({ ran: true });
    await Promise.allSettled([...document.images].map((image) => image.decode()));
    if (still && /requestAnimationFrame|setTimeout/.test(script)) await new Promise(requestAnimationFrame);
    // Laying text out starts the fonts that it needs, and one of those may bring in a fallback.
    while ((document.body.getBoundingClientRect(), document.fonts.status === "loading")) await document.fonts.ready;
    if (still) {
      for (const animation of document.getAnimations()) {
        if (Number.isFinite(animation.effect.getComputedTiming().endTime)) animation.finish();
        else animation.cancel();
      }
    }
    const { scrollWidth, scrollHeight } = document.body;
    tell({ shown: true, problems, needs: [scrollWidth, scrollHeight], spent: Object.keys(window).length !== globals });
  }

  /** What an action does to the block's variables is told, so that the editor can store it. */
  async function act(label) {
    const state = () => {
      const styled = [...root.style].filter((name) => name.startsWith("--"));
      const values = { ...api.content(), ...Object.fromEntries(styled.map((name) => [name, api.getVariable(name)])) };
      return Object.entries(values).map(([name, value]) => [name, JSON.stringify(value)]);
    };
    const before = new Map(state());
    problems.length = 0;
    try {
      await actions.get(label)?.();
    } catch (error) {
      failed(error);
    }
    const changed = state().filter(([name, value]) => value !== undefined && value !== before.get(name));
    tell({ acted: Object.fromEntries(changed.map(([name, value]) => [name, JSON.parse(value)])), problems });
  }

  addEventListener("message", ({ source, data }) => {
    if (source === parent) void (data.page ? show(data.page) : act(data.action));
  });
}
