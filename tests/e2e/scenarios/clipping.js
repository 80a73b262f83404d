// Finds clipped text by its geometry. Depends on no class name.

const TOLERANCE_PX = 0.75;
// Text rectangles include the font's leading, which adjacent lines may share.
const LEADING_PX = 3;
const SELECT_ARROW_WIDTH_PX = 16;
// A line may break after punctuation, but not inside a word or a number such as 1,024.5.
const WORD_PATTERN = /\d+(?:[.,]\d+)+|[\p{L}\d]+/gu;
// A chart may omit a label entirely.
const CHART_SELECTOR = "[role=img], [aria-hidden=true]";

const LAYOUT_PROPERTIES = `display position top right bottom left box-sizing width height min-width max-width max-height
  margin padding flex grid-area align-self justify-self translate overflow visibility color background-color font-family
  font-size font-style font-weight line-height text-align white-space overflow-wrap word-break`.split(/\s+/);

const canvasContext = document.createElement("canvas").getContext("2d");

function listAncestors(element) {
  const ancestors = [];
  for (let current = element; current; current = current.parentElement) {
    ancestors.push(current);
    if (current.matches(":modal")) break;
  }
  return ancestors;
}

function isTransparent(color) {
  return /^rgba\(.*, 0\)$/.test(color);
}

function isRendered(element) {
  const isScreenReaderOnly = element.offsetWidth <= 1 && getComputedStyle(element).clipPath !== "none";
  return (
    element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
    !isTransparent(getComputedStyle(element).color) &&
    !isScreenReaderOnly
  );
}

/** Replaces generated content, which has no client rectangles, with equal elements. Returns the undo function. */
function materializePseudoElements(root) {
  const replacements = [];
  for (const element of root.querySelectorAll("*")) {
    if (element.matches("wbr, svg, svg *, option")) continue;
    for (const pseudo of ["before", "after"]) {
      const style = getComputedStyle(element, `::${pseudo}`);
      const [, literal, attribute] = style.content.match(/^(?:"(.+?)"|attr\((.+?)\))(?: \/ "")?$/s) ?? [];
      const text = literal?.replaceAll("\\a ", "\n").replaceAll('\\"', '"') ?? element.getAttribute(attribute);
      if (!text || style.display === "none" || !element.checkVisibility({ opacityProperty: true })) continue;
      const span = document.createElement("span");
      span.textContent = text;
      span.style.all = "unset";
      for (const name of LAYOUT_PROPERTIES) span.style.setProperty(name, style.getPropertyValue(name));
      replacements.push({ element, pseudo, span });
    }
  }
  for (const { element, pseudo, span } of replacements) {
    element.toggleAttribute(`data-hide-${pseudo}`, true);
    element.insertAdjacentElement(pseudo === "before" ? "afterbegin" : "beforeend", span);
  }
  return () => {
    for (const { element, pseudo, span } of replacements) {
      element.removeAttribute(`data-hide-${pseudo}`);
      span.remove();
    }
  };
}

function getTextRectangles(node, start, end) {
  const range = new Range();
  range.setStart(node, start);
  range.setEnd(node, end);
  return [...range.getClientRects()].filter((rectangle) => rectangle.width > 0.5);
}

function findBrokenWord(node) {
  return [...node.data.matchAll(WORD_PATTERN)].find((match) => {
    const rectangles = getTextRectangles(node, match.index, match.index + match[0].length);
    return rectangles.some((rectangle) => rectangle.top > rectangles[0].top + LEADING_PX);
  })?.[0];
}

/** The rectangle that `text` occupies in `control`, and whether it fits. */
function measureControlText(control, text) {
  const style = getComputedStyle(control);
  canvasContext.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  const textWidth = canvasContext.measureText(text).width;
  const paddingLeft = parseFloat(style.paddingLeft);
  const arrowWidth = control.matches("select") ? SELECT_ARROW_WIDTH_PX : 0;
  // Firefox's `clientWidth` of an input excludes its padding.
  const bounds = control.getBoundingClientRect();
  const borderWidth = parseFloat(style.borderLeftWidth);
  const contentWidth = bounds.width - 2 * borderWidth - paddingLeft - parseFloat(style.paddingRight) - arrowWidth;
  const width = Math.min(textWidth, contentWidth);
  const x = bounds.left + borderWidth + paddingLeft + (style.textAlign === "right" ? contentWidth - width : 0);
  return { rectangle: new DOMRect(x, bounds.top, width, bounds.height), fits: textWidth <= contentWidth + 1 };
}

/** One entry for each line of each text node, and one for each form control. */
function collectTextBoxes(root, reportDefect) {
  const boxes = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const element = node.parentElement;
    if (!node.data.trim() || element.closest("select, textarea") || !isRendered(element)) continue;
    const text = element.textContent;
    const rectangles = getTextRectangles(node, node.data.search(/\S/), node.data.trimEnd().length);
    const brokenWord = rectangles.length > 1 && findBrokenWord(node);
    if (brokenWord) reportDefect(`line break inside "${brokenWord}"`, text);
    boxes.push(...rectangles.map((rectangle) => ({ element, text, rectangle })));
  }
  for (const element of root.querySelectorAll("input:not([type]), input[type=search], select")) {
    const text = element.selectedOptions?.[0]?.text ?? (element.value || element.placeholder);
    if (!text || !isRendered(element)) continue;
    const { rectangle, fits } = measureControlText(element, text);
    if (!fits) reportDefect("control is narrower than its text", text);
    boxes.push({ element, text, rectangle, isControl: true });
  }
  return boxes;
}

/** "visible", "scrolled" (reachable by vertical scrolling), "partial" or "hidden". */
function classifyVisibility({ element, rectangle, isControl }) {
  let visibility = "visible";
  let isInScroller = false;
  for (const ancestor of listAncestors(element).slice(isControl ? 1 : 0)) {
    const style = getComputedStyle(ancestor);
    const containsPaint = /paint|strict|content/.test(style.contain);
    if (style.overflow === "visible" && !containsPaint) continue;
    const bounds = ancestor.getBoundingClientRect();
    const left = bounds.left + ancestor.clientLeft;
    const right = Math.min(bounds.right, left + ancestor.clientWidth + 0.5);
    if (rectangle.left >= right || rectangle.right <= left) return "hidden";
    if (rectangle.left < left - TOLERANCE_PX || rectangle.right > right + TOLERANCE_PX) return "partial";
    const overflowsVertically = rectangle.top < bounds.top - LEADING_PX || rectangle.bottom > bounds.bottom + LEADING_PX;
    isInScroller ||= /auto|scroll/.test(style.overflowY);
    if (overflowsVertically && !isInScroller) return "partial";
    if (overflowsVertically) visibility = "scrolled";
  }
  return visibility;
}

/** A sticky element covers whatever scrolls under it, by design. */
function findStickyAncestor(element) {
  return listAncestors(element).find((ancestor) => getComputedStyle(ancestor).position === "sticky");
}

function isCoveredByOpaqueElement({ element, rectangle }) {
  const y = rectangle.top + rectangle.height / 2;
  return [rectangle.left + 1, rectangle.left + rectangle.width / 2, rectangle.right - 1].some((x) => {
    const topElement = document.elementsFromPoint(x, y).find((hit) => hit.checkVisibility({ opacityProperty: true }));
    if (!topElement || element.contains(topElement)) return false;
    const stickyAncestor = findStickyAncestor(topElement);
    if (stickyAncestor && !stickyAncestor.contains(element)) return false;
    return listAncestors(topElement).some(
      (ancestor) => !ancestor.contains(element) && !isTransparent(getComputedStyle(ancestor).backgroundColor),
    );
  });
}

function hasIntersection(first, second) {
  const width = Math.min(first.right, second.right) - Math.max(first.left, second.left);
  const height = Math.min(first.bottom, second.bottom) - Math.max(first.top, second.top);
  return width > 2 * TOLERANCE_PX && height > 2 * LEADING_PX;
}

function scanElement(root, reportDefect) {
  const restorePseudoElements = materializePseudoElements(root);
  const visibleBoxes = [];
  for (const box of collectTextBoxes(root, reportDefect)) {
    const visibility = classifyVisibility(box);
    if (visibility === "partial") reportDefect("cut off by an ancestor", box.text);
    if (visibility === "hidden" && !box.element.closest(CHART_SELECTOR)) reportDefect("hidden by an ancestor", box.text);
    if (visibility !== "visible") continue;
    if (isCoveredByOpaqueElement(box)) reportDefect("covered by another element", box.text);
    if (box.isControl) continue;
    const overlapped = visibleBoxes.find(
      (other) =>
        hasIntersection(box.rectangle, other.rectangle) &&
        findStickyAncestor(box.element) === findStickyAncestor(other.element),
    );
    if (overlapped) reportDefect(`overlaps "${overlapped.text}"`, box.text);
    visibleBoxes.push(box);
  }
  restorePseudoElements();
}

async function waitForRender() {
  await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
}

/** Scans the open dialog or else the page, at every scroll position of every scroll container. */
async function findClippedText() {
  const defects = new Set();
  const queuePaths = new Set();
  const reportDefect = (reason, text) => defects.add(`${reason}: ${text.trim().slice(0, 120)}`);
  const scan = async (element) => {
    await waitForRender();
    scanElement(element, reportDefect);
    for (const row of element.querySelectorAll("[data-queue]")) queuePaths.add(row.dataset.queue);
  };
  const sheet = new CSSStyleSheet();
  // Hit testing must find every element, also those that ignore the pointer.
  sheet.replaceSync(`* { pointer-events: auto !important }
    [data-hide-before]::before, [data-hide-after]::after { content: none !important }`);
  document.adoptedStyleSheets.push(sheet);
  const root = document.querySelector(":modal") ?? document.body;
  await scan(root);
  for (const element of root.querySelectorAll("*")) {
    const maxScrollTop = element.scrollHeight - element.clientHeight;
    if (maxScrollTop <= 0 || !/auto|scroll/.test(getComputedStyle(element).overflowY)) continue;
    const initialScrollTop = element.scrollTop;
    const step = 0.9 * element.clientHeight;
    for (let scrollTop = 0; scrollTop < maxScrollTop + step; scrollTop += step) {
      if (scrollTop === initialScrollTop) continue;
      element.scrollTop = scrollTop;
      await scan(element);
    }
    element.scrollTop = initialScrollTop;
  }
  document.adoptedStyleSheets.pop();
  await waitForRender();
  return { defects: [...defects], queueCount: queuePaths.size };
}
