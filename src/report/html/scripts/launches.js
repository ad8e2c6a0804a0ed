// The work that has no counters: library calls, and the launches of a run that was not traced.

const product = ([x, y, z]) => x * y * z;

function showLaunches() {
    const rows = REPORT.launches.map(({ kernel, grid, block, count }) => [
        html("code", {}, kernel),
        inFull(count),
        extent(grid),
        extent(block),
        inFull(product(grid) * product(block)),
    ]);
    showSection("launches", rows.length > 0 && table(["Kernel", "Launches", "Grid", "Block", "Threads in each"], rows));
}

function showLibraryCalls({ functions, caveat }) {
    const rows = functions.map(({ library, name, count }) => [html("code", {}, name), library, inFull(count)]);
    showSection(
        "library-calls",
        rows.length > 0 && [html("p", { class: "quiet" }, caveat), table(["Function", "Library", "Calls"], rows)],
    );
}

function showAllClear() {
    const verbs = { check: "looks for races, unwritten memory and other faults", trace: "shows what each line costs" };
    const others = Object.entries(verbs).filter(([verb]) => verb !== REPORT.verb);
    showSection("all-clear", [
        html(
            "p",
            {},
            html("strong", { class: "good" }, "✓ No findings. "),
            REPORT.launches.length === 0 && "No kernel's launch was recorded.",
        ),
        html(
            "p",
            { class: "quiet" },
            others.map(([verb, use]) => [html("code", {}, `simt ${verb}`), ` ${use}. `]),
        ),
    ]);
}
