// A kernel's source, with one measure drawn beside each line that ran.

class Listing {
    #list = byId("source");
    #rows = new Map();
    #selected;

    /** `onChoose` is given the line that the reader picks. */
    constructor(onChoose) {
        this.onChoose = onChoose;
        const lines = () => [...this.#rows.keys()];
        onListKeys(
            this.#list,
            () => [lines().indexOf(this.#selected), this.#rows.size],
            (index) => onChoose(lines()[index]),
        );
    }

    show(kernel) {
        const byFile = new Map();
        for (const line of kernel.lines) {
            const file = line.place?.file ?? Infinity;
            if (!byFile.has(file)) byFile.set(file, new Map());
            byFile.get(file).set(line.place?.line ?? 0, line);
        }
        this.#rows = new Map();
        fill(
            this.#list,
            [...byFile].sort(([a], [b]) => a - b).map(([, lines]) => this.#file(lines)),
        );
        this.#list.scrollTop = 0;
    }

    /** Scales the bars to the longest, and tints each line by its waste relative to the worst line's. */
    paint(measure) {
        const readings = [...this.#rows].map(([line, row]) => [row, measure.read(line.counters)]);
        const longest = Math.max(1, ...readings.map(([, reading]) => reading.whole));
        const worst = Math.max(1, ...readings.map(([, reading]) => reading.waste));
        for (const [row, reading] of readings) {
            row.style.setProperty("--heat", reading.waste / worst);
            fill(row.querySelector(".heat"), reading.whole > 0 && [inBrief(reading.figure), bar(reading, longest)]);
        }
        fill(byId("source-title"), `${measure.title} by line`);
        fill(byId("heat-key"), legend(measure.key));
    }

    select(line) {
        this.#selected = line;
        selectOption(this.#list, this.#rows.get(line));
    }

    /** `lines` maps line numbers to the lines of one file that ran. */
    #file(lines) {
        const { place } = lines.values().next().value;
        const file = place ? fileOf(place) : { name: "Code with no source line", lines: new Map() };
        const near = [...lines.keys()].flatMap((number) => numbersAround(number, REPORT.contextLines));
        const numbers = [...new Set(near)].filter((number) => lines.has(number) || file.lines.has(number));
        numbers.sort((a, b) => a - b);
        return html(
            "div",
            { role: "group", "aria-label": file.name },
            html(
                "div",
                { class: "file-name", "aria-hidden": true },
                html("code", {}, file.name),
                file.trouble && ` ${file.trouble}`,
            ),
            numbers.map((number, index) => [
                index > 0 && number > numbers[index - 1] + 1 && html("div", { class: "gap", "aria-hidden": true }),
                this.#row(file, number, lines.get(number)),
            ]),
        );
    }

    #row(file, number, line) {
        const text = file.lines.get(number);
        const attributes = line
            ? {
                  class: "row ran",
                  id: `row-${this.#rows.size}`,
                  "aria-selected": false,
                  click: () => this.onChoose(line),
              }
            : { class: "row aside", "aria-disabled": true };
        const row = html(
            "div",
            { role: "option", ...attributes },
            html("span", { class: "heat" }),
            html("span", { class: "number" }, number > 0 && number),
            text === undefined ? html("code", { class: "comment" }, "no source text") : sourceCode(text, file),
        );
        if (line) this.#rows.set(line, row);
        return row;
    }
}
