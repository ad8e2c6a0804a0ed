// What the drawings share: a grid of 32 columns with labels to its left.

const COLUMN = 15;
const GUTTER = 72;
const DRAWING_WIDTH = GUTTER + WARP_SIZE * COLUMN + 1;
const columnLeft = (column) => GUTTER + column * COLUMN;
const columnMiddle = (column) => columnLeft(column + 0.5);

/** Draws a box with a caption. Pointing at it highlights everything else that belongs to its `lanes`. */
function cell({ x, y, width = COLUMN, height = COLUMN, look, caption, lanes, tip }) {
    return svg(
        "g",
        { class: look, "data-lanes": lanes },
        tip && svg("title", {}, tip),
        svg("rect", { x: x + 0.75, y: y + 0.5, width: width - 1.5, height: height - 1, rx: 2 }),
        caption !== undefined && svg("text", { x: x + width / 2, y: y + height / 2 }, caption),
    );
}

const rowLabel = (y, text) => svg("text", { class: "label", x: GUTTER - 6, y }, text);

function laneRow(y, label, lookOf) {
    return [
        rowLabel(y + COLUMN / 2, label),
        LANES.map((lane) => cell({ x: columnLeft(lane), y, look: lookOf(lane), caption: lane, lanes: 1 << lane })),
    ];
}

const requestLanes = (mask) => laneRow(0, "lane", (lane) => (hasLane(mask, lane) ? "used" : "inactive"));

/** A curve from the bottom of one column to the top of another. */
function wire(lane, column, top, bottom, late) {
    const [from, to, middle] = [columnMiddle(lane), columnMiddle(column), (top + bottom) / 2];
    const d = `M${from} ${top}C${from} ${middle} ${to} ${middle} ${to} ${bottom}`;
    return svg("path", { class: late ? "wire late" : "wire", d, "data-lanes": 1 << lane });
}

/** Labels a cell with its lane's number, or with a count if several lanes share it. */
function sharersCaption(mask) {
    const lanes = lanesOf(mask);
    return lanes.length === 1 ? lanes[0] : `×${lanes.length}`;
}

function drawing(height, description, ...parts) {
    const light = (lanes) => {
        for (const part of picture.querySelectorAll("[data-lanes]"))
            part.classList.toggle("lit", (part.dataset.lanes & lanes) !== 0);
    };
    const picture = svg(
        "svg",
        {
            viewBox: `0 0 ${DRAWING_WIDTH} ${height}`,
            role: "img",
            "aria-label": description,
            pointerover: (event) => light(event.target.closest("[data-lanes]")?.dataset.lanes),
            pointerleave: () => light(0),
        },
        parts,
    );
    return html("div", { class: "canvas" }, picture);
}

function figure(title, verdict, isWasteful, ...content) {
    return html(
        "figure",
        {},
        html(
            "figcaption",
            { class: "figure-head" },
            html("h4", {}, title),
            html("strong", { class: isWasteful ? "bad" : "good" }, isWasteful ? "▲ " : "✓ ", verdict),
        ),
        content,
    );
}

/** Gives the drawing's facts as a table, for readers who cannot see it or point at it. */
const addressTable = (heads, rows) =>
    html("details", {}, html("summary", {}, "Each lane's address"), table(heads, rows));
