// The simulator against a GPU: the verdicts, and where in each buffer the two differ.

const VERDICT_LOOKS = {
    identical: { mark: "✓", tone: "fine" },
    "within-tolerance": { mark: "≈", tone: "note" },
    "order-dependent": { mark: "⇄", tone: "warning" },
    "not-compared": { mark: "?", tone: "warning" },
    different: { mark: "✕", tone: "error" },
};

const verdictTag = (verdict, ...lead) =>
    html("span", { class: `tag ${VERDICT_LOOKS[verdict].tone}` }, `${VERDICT_LOOKS[verdict].mark} `, lead, verdict);

/** Draws the buffer from left to right. A bar's height is the share of the elements there that differ. */
function bufferMap({ map, cellBytes, bytes, elementBytes, count }) {
    const elementAt = (cell) => Math.ceil(Math.min(cell * cellBytes, bytes) / elementBytes);
    const bars = map.map((differing, cell) => {
        const [from, to] = [elementAt(cell), elementAt(cell + 1)];
        const share = (amount) => `${(100 * amount) / elementAt(map.length)}%`;
        const style = `left: min(${share(from)}, 100% - 2px); width: ${share(to - from)};
            height: ${Math.min(100, (100 * differing) / (to - from))}%`;
        const title = `${inFull(differing)} among elements ${inFull(from)} to ${inFull(to - 1)}`;
        return differing > 0 && html("i", { style, title });
    });
    const last = elementAt(map.findLastIndex((differing) => differing > 0) + 1) - 1;
    const reach = `between elements ${inFull(elementAt(map.findIndex((differing) => differing > 0)))} and ${inFull(last)}`;
    return [
        html(
            "div",
            { class: "buffer-map", role: "img", "aria-label": `${counted(count, "difference")} ${reach}` },
            bars,
        ),
        html(
            "p",
            { class: "buffer-axis", "aria-hidden": true },
            html("span", {}, "element 0"),
            html("span", {}, inFull(elementAt(map.length) - 1)),
        ),
    ];
}

function differenceView(difference) {
    const { verdict, buffer, bytes, type, elementBytes, count, errors, first, reason, reasonPlace } = difference;
    const { writer } = first;
    const elements = counted(Math.ceil(bytes / elementBytes), `${type} element`);
    const value = ([decimal, bits]) => [html("code", {}, decimal), " ", html("code", { class: "quiet" }, bits)];
    const fact = (name, ...content) => html("div", {}, html("dt", {}, name), html("dd", {}, content));
    return html(
        "section",
        { class: "difference" },
        html(
            "div",
            { class: "figure-head" },
            html("h4", {}, html("code", {}, buffer), `: ${inFull(count)} of ${elements}`),
            verdictTag(verdict),
        ),
        difference.map.length > 0 && bufferMap(difference),
        html(
            "dl",
            {},
            fact("First", `element ${inFull(first.index)}`),
            fact("Simulator", value(first.simulator)),
            fact("GPU", value(first.gpu)),
            fact(
                "Written by",
                writer ? `thread ${position(writer.thread)} of block ${position(writer.block)}` : "the GPU alone",
            ),
            fact(
                "Worst error",
                Object.entries(errors)
                    .map(([name, error]) => `${error} ${name}`)
                    .join(", "),
            ),
        ),
        reason && html("p", { class: "message" }, capitalised(reason)),
        html(
            "div",
            { class: "excerpts" },
            writer?.place && excerpt(writer.place, "written here"),
            reasonPlace && placeKey(reasonPlace) !== placeKey(writer?.place) && excerpt(reasonPlace, "depends on this"),
        ),
    );
}

function comparedLaunch(launch) {
    const { number, kernel, grid, block, verdict, reason, simulatorError, gpuError, differences } = launch;
    const ending = (error) => (error ? `ended with ${error}` : "ran to its end");
    return html(
        "li",
        { class: `card finding ${VERDICT_LOOKS[verdict].tone}` },
        html(
            "div",
            { class: "finding-head" },
            verdictTag(verdict),
            html("h3", {}, kernel),
            html("span", { class: "quiet" }, `launch ${inFull(number)}, grid ${extent(grid)}, block ${extent(block)}`),
        ),
        reason &&
            !differences.some((each) => each.reason === reason) &&
            html("p", { class: "message" }, capitalised(reason)),
        (simulatorError || gpuError) &&
            html("p", {}, `On the simulator it ${ending(simulatorError)}. On the GPU it ${ending(gpuError)}.`),
        differences.map(differenceView),
        launch.differencesLeftOut > 0 &&
            html("p", { class: "quiet" }, `Left out: ${counted(launch.differencesLeftOut, "more difference")}.`),
    );
}

function showComparison({ gpu, verdicts, launches, repeatsLeftOut }) {
    const repeats = counted(repeatsLeftOut, "later launch", "later launches");
    fill(byId("comparison-title"), `Compared with ${gpu || "a GPU"}`);
    fill(
        byId("verdicts"),
        verdicts.map(([verdict, count]) => verdictTag(verdict, `${inFull(count)} `)),
    );
    showSection(
        "comparison",
        launches.map(comparedLaunch),
        repeatsLeftOut > 0 &&
            html("li", { class: "quiet" }, `Left out: ${repeats} with a kernel and verdict shown above.`),
    );
    byId("comparison").hidden = false;
}
