// Builds elements. Text only ever goes into text nodes and attributes, so it stays text.

/** @typedef {Node|string|false|null|undefined} Child */

/**
 * Control and direction characters become visible escapes, as in the terminal.
 * @param {string} text
 */
export function printable(text) {
    return text.replace(/(?!\t)[\p{Cc}\p{Cf}]/gu, character => {
        const code = character.codePointAt(0) ?? 0;
        return (code < 256 ? '\\x' : '\\u') + code.toString(16).padStart(code < 256 ? 2 : 4, '0');
    });
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function refill(element, ...children) {
    element.replaceChildren(...children.flatMap(
        child => !child ? [] : typeof child === 'string' ? printable(child) : child));
    return element;
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string|number|boolean>} attributes
 */
export function withAttributes(element, attributes) {
    for (const [name, value] of Object.entries(attributes))
        element.setAttribute(name, printable(String(value)));
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {Child[]} children
 */
export function html(tag, classes, ...children) {
    const element = refill(document.createElement(tag), ...children);
    if (classes)
        element.className = classes;
    return element;
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string|number>} attributes
 */
export function svg(tag, attributes) {
    return withAttributes(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes);
}

/**
 * @param {string} id Lets the keyboard's focus come back to it after a redraw.
 * @param {string} classes
 * @param {() => void} action
 * @param {Child[]} children
 */
export function button(id, classes, action, ...children) {
    const element = withAttributes(html('button', classes, ...children), {id});
    element.addEventListener('click', action);
    return element;
}

/**
 * @param {string} classes
 * @param {number} fraction
 */
export function bar(classes, fraction) {
    const element = html('span', `bar ${classes}`);
    element.style.width = fraction > 0 ? `max(1px, ${100 * fraction}%)` : '0';
    return element;
}

/**
 * A sentence of the host's, with its `code` set as such, its shares in bold, and no line break
 * within an --option.
 * @param {string} text
 */
export function sentence(text) {
    const marked = /(`[^`]+`|(?<=[ (])--?[a-zA-Z][\w-]*|\b\d+(?:\.\d+)?(?:%(?! interval)|x\b| times))/;
    return text.split(marked).map((part, i) =>
        i % 2 === 0 ? part : part[0] === '`' ? html('code', '', part.slice(1, -1))
            : part[0] === '-' ? html('span', 'option', part) : html('b', '', part));
}

/**
 * @param {string} title
 * @param {Child[]} beside
 */
export function heading(title, ...beside) {
    return html('header', '', html('h2', '', title), ...beside);
}

/**
 * Scrolls a pane, and not the page, until a row of it is in view.
 * @param {HTMLElement} pane
 * @param {HTMLElement} row
 */
export function reveal(pane, row) {
    const top = row.getBoundingClientRect().top - pane.getBoundingClientRect().top;
    if (top < 2 * row.offsetHeight || top > pane.clientHeight - row.offsetHeight)
        pane.scrollTop += top - pane.clientHeight / 3;
}

/**
 * Makes rows one stop for Tab, within which the arrow keys move. A click or Enter acts on one.
 * @param {HTMLElement[]} rows
 * @param {number} first
 * @param {(index: number) => void} action
 */
export function makeRowsActive(rows, first, action) {
    const stopAt = (/** @type {number} */ stop) =>
        rows.forEach((row, index) => row.tabIndex = index === stop ? 0 : -1);
    stopAt(Math.max(first, 0));
    rows.forEach((row, index) => {
        row.addEventListener('focus', () => stopAt(index));
        row.addEventListener('click', () => getSelection()?.type !== 'Range' && action(index));
        row.addEventListener('keydown', event => {
            const next = {ArrowUp: index - 1, ArrowDown: index + 1, PageUp: index - 10,
                PageDown: index + 10, Home: 0, End: Infinity}[event.key];
            if (next !== undefined)
                rows[Math.max(0, Math.min(next, rows.length - 1))].focus();
            else if (event.key === 'Enter' || event.key === ' ')
                action(index);
            else
                return;
            event.preventDefault();
        });
    });
}
