/**
 * Strings become text nodes, so nothing in the data is ever read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<NoInfer<HTMLElementTagNameMap[Tag]>>} [properties]
 * @param {(Node | string)[]} [children]
 */
export function element(tag, properties = {}, children = []) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/**
 * The frame around a chart or a table.
 * @param {Framed} block
 * @param {Node[]} content
 */
export function card({ title, caption, wide }, content) {
  return element("figure", { className: wide ? "card wide" : "card" }, [
    ...(title ? [element("h3", {}, [title])] : []),
    ...content,
    ...(caption ? [element("figcaption", {}, [caption])] : []),
  ]);
}

/**
 * Buttons of which one is pressed.
 * @template {string} Name
 * @param {[name: Name, label: string][]} choices
 * @param {(name: Name) => void} onChoice
 */
export function segmented(choices, onChoice) {
  const buttons = choices.map(([name, label]) =>
    element("button", { onclick: () => onChoice(name) }, [label]),
  );
  return {
    group: element("div", { className: "segmented", role: "group" }, buttons),
    press(/** @type {Name} */ name) {
      buttons.forEach((button, index) => (button.ariaPressed = String(choices[index][0] === name)));
    },
  };
}

/**
 * A colour of page.css, in the scheme that is in force.
 * @param {"ink" | "muted" | "grid" | "accent" | "sunk"} name
 */
export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
