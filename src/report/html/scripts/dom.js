// Builds elements. Strings always become text nodes, so nothing in a report is ever read as markup.

const byId = (id) => document.getElementById(id);

/** Flattens nested lists of children, and drops those that are absent or false. */
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function") node.addEventListener(name, value);
        else if (value !== undefined) node.setAttribute(name, value);
    }
    return fill(node, children);
}

/** Matches control characters, which would be invisible, and bidirectional overrides, which could reorder code. */
const legible = (text) => text.replace(/[\0-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]/g, "\ufffd");

function fill(node, ...children) {
    node.replaceChildren();
    for (const child of present(children)) node.append(typeof child === "string" ? legible(child) : child);
    return node;
}

/** An attribute whose value is a function is a listener for the event of that name. */
const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
    build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const table = (heads, rows) =>
    html(
        "table",
        {},
        html(
            "thead",
            {},
            html(
                "tr",
                {},
                heads.map((head) => html("th", { scope: "col" }, head)),
            ),
        ),
        html(
            "tbody",
            {},
            rows.map((row) =>
                html(
                    "tr",
                    {},
                    row.map((cell) => html("td", {}, cell)),
                ),
            ),
        ),
    );

/** Builds a legend from an object that maps each swatch's CSS class to its meaning. */
const legend = (meanings) =>
    Object.entries(meanings).map(([look, meaning]) => html("span", {}, html("i", { class: look }), meaning));

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** Shows a section with the given content, if there is any. */
function showSection(id, ...children) {
    byId(id).hidden = present(children).length === 0;
    fill(byId(id).lastElementChild, children);
}

/** Moves through a list with the arrows, Page Up, Page Down, Home and End. `locate` gives [index, length]. */
function onListKeys(node, locate, moveTo) {
    const strides = {
        ArrowUp: -1,
        ArrowLeft: -1,
        ArrowDown: 1,
        ArrowRight: 1,
        PageUp: -10,
        PageDown: 10,
        Home: -Infinity,
        End: Infinity,
    };
    node.addEventListener("keydown", (event) => {
        const [index, length] = locate();
        if (!(event.key in strides) || event.altKey || event.ctrlKey || event.metaKey || length === 0) return;
        event.preventDefault();
        moveTo(clamp(index + strides[event.key], 0, length - 1));
    });
}

/** Selects one option of a listbox and brings it into view, without scrolling the page. */
function selectOption(list, option) {
    list.querySelector('[aria-selected="true"]')?.setAttribute("aria-selected", false);
    option.setAttribute("aria-selected", true);
    list.setAttribute("aria-activedescendant", option.id);
    reveal(list, option);
}

function reveal(scroller, node) {
    const frame = scroller.getBoundingClientRect();
    const box = node.getBoundingClientRect();
    const margin = Math.min(40, frame.height / 8);
    if (box.top >= frame.top + margin && box.bottom <= frame.bottom - margin) return;
    scroller.scrollTop += box.top - frame.top - Math.max(margin, (frame.height - box.height) / 2);
}
