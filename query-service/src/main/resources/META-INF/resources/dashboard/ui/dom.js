// Builds and updates elements. No text is ever parsed as markup.

const SVG_TAGS = new Set(["svg", "path"]);

/** What is set on the element itself, and not as an attribute. */
const PROPERTIES = [
  "onclick",
  "oninput",
  "onchange",
  "onkeydown",
  "onsubmit",
  "onblur",
  "onmousedown",
  "onmouseover",
  "model",
];

/**
 * An element.
 * @param {string} selector a tag and its classes, such as `div.panel.wide`
 * @param {Record<string, unknown>} [attributes] those that are false, null or undefined are left out
 * @param {Child[]} children
 */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = /** @type {HTMLElement} */ (
    SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag)
  );
  if (classes.length) element.setAttribute("class", classes.join(" "));
  for (const [name, value] of Object.entries(attributes)) {
    if (PROPERTIES.includes(name)) Reflect.set(element, name, value);
    else if (value !== false && value != null) setAttribute(element, name, String(value));
  }
  element.append(...toNodes(children));
  return element;
}

/**
 * Makes an element's children like those given, keeping the nodes that it can, and so the focus, selection and scroll.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patchChildren(parent, ...children) {
  const target = toNodes(children);
  const existing = [...parent.childNodes];
  target.forEach((node, index) => (existing[index] ? patchNode(existing[index], node) : parent.append(node)));
  existing.slice(target.length).forEach((node) => node.remove());
}

/** @param {ChildNode} node @param {Node} target */
function patchNode(node, target) {
  if (node.nodeName !== target.nodeName || getKey(node) !== getKey(target)) {
    node.replaceWith(target);
  } else if (node instanceof HTMLElement || node instanceof SVGElement) {
    const model = /** @type {Element} */ (target);
    for (const name of node.getAttributeNames()) {
      if (!model.hasAttribute(name)) node.removeAttribute(name);
    }
    for (const { name, value } of model.attributes) {
      if (node.getAttribute(name) !== value) setAttribute(node, name, value);
    }
    for (const name of PROPERTIES) {
      if (name in model) Reflect.set(node, name, Reflect.get(model, name));
    }
    // An element with a model draws its own content.
    if (!("model" in model)) patchChildren(node, ...model.childNodes);
  } else if (node.nodeValue !== target.nodeValue) {
    node.nodeValue = target.nodeValue;
  }
}

/** A node with a `data-key` is never reused for another key, so its focus cannot pass to another item. @param {Node} node */
const getKey = (node) => (node instanceof HTMLElement ? node.dataset.key : undefined);

/** @param {HTMLElement | SVGElement} element @param {string} name @param {string} value */
function setAttribute(element, name, value) {
  // The content security policy forbids the attribute.
  if (name === "style") element.style.cssText = value;
  else element.setAttribute(name, value);
}

/** @param {Child} child @returns {Node[]} */
function toNodes(child) {
  if (Array.isArray(child)) return child.flatMap(toNodes);
  if (child === false || child == null || child === "") return [];
  return [child instanceof Node ? child : document.createTextNode(String(child))];
}
