// A divergent branch, drawn as the lanes that reach it and the two paths that they take.

function branchFigure({ mask, taken, warp }) {
    const paths = [mask & taken, mask & ~taken];
    const pathLook = (path) => (lane) => (hasLane(path, lane) ? "used" : hasLane(mask, lane) ? "wasted" : "inactive");
    const verdict = `${counted(lanesOf(paths[0]).length, "lane")} one way, ${lanesOf(paths[1]).length} the other`;
    const tops = [COLUMN + 14, 2 * COLUMN + 18];
    return figure(
        "Divergent branch",
        verdict,
        true,
        drawing(
            tops[1] + COLUMN,
            `One way: ${laneList(paths[0])}. The other: ${laneList(paths[1])}`,
            requestLanes(mask),
            laneRow(tops[0], "one path", pathLook(paths[0])),
            laneRow(tops[1], "the other", pathLook(paths[1])),
        ),
        html("p", { class: "key" }, legend({ used: "runs", wasted: "idles meanwhile" })),
        html("p", {}, `A warp runs one path at a time, so it pays for both. This is ${warpName(warp)}.`),
    );
}
