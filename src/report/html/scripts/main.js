// Puts the page together.

function setUpTheme() {
    const button = byId("theme");
    const system = matchMedia("(prefers-color-scheme: dark)");
    const { style } = document.documentElement;
    const isDark = () => (style.colorScheme ? style.colorScheme === "dark" : system.matches);
    const refresh = () => button.setAttribute("aria-pressed", isDark());
    button.addEventListener("click", () => {
        style.colorScheme = isDark() ? "light" : "dark";
        refresh();
    });
    system.addEventListener("change", refresh);
    refresh();
}

function showMasthead() {
    const facts = [
        `Simulated ${REPORT.device}`,
        REPORT.kernelCount > 0 && counted(REPORT.kernelCount, "kernel"),
        REPORT.findingCount > 0 && counted(REPORT.findingCount, "finding"),
        REPORT.suppressed > 0 && `${inFull(REPORT.suppressed)} suppressed`,
    ];
    document.title = `simt ${REPORT.verb}`;
    fill(byId("verb"), document.title);
    fill(byId("run"), present(facts).join(" · "));
}

setUpTheme();
showMasthead();
showFindings();
showLaunches();
showLibraryCalls(REPORT.libraryCalls);
if (REPORT.comparison) showComparison(REPORT.comparison);
if (REPORT.profiles.length > 0) showProfiles(REPORT.profiles);
if (REPORT.kernels.length > 0) {
    byId("trace").hidden = false;
    new TraceView(REPORT.kernels);
}
if (!REPORT.comparison && REPORT.kernelCount + REPORT.findingCount + REPORT.failures.length === 0) showAllClear();
showSection(
    "notes",
    REPORT.notes.map((note) => html("li", {}, capitalised(note))),
    REPORT.omissions.length > 0 &&
        html("li", { id: "omissions" }, `Left out, to keep the page small: ${REPORT.omissions.join("; ")}.`),
);
