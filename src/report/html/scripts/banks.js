// A request to shared memory, drawn as lanes against the 32 banks. Each row under the banks is one wavefront.

const BANKS = 32;
const WORD_BYTES = 4;

/** Assigns each requested word to the first wavefront of its lane group in which its bank is free. */
function stackWords(sample) {
    const groups = [];
    let rows = 0;
    for (let first = 0; first < WARP_SIZE; first += sample.lanesPerGroup) {
        const lanes = lanesOf(sample.mask).filter((lane) => lane >= first && lane < first + sample.lanesPerGroup);
        const words = new Map();
        const heights = new Array(BANKS).fill(0);
        for (const lane of lanes) {
            for (let byte = 0; byte < sample.width; byte += WORD_BYTES) {
                const index = Math.floor((sample.offsets[lane] + byte) / WORD_BYTES);
                const bank = index % BANKS;
                const key = sample.repeatsQueue ? `${index} for ${lane}` : index;
                if (!words.has(key)) words.set(key, { index, bank, row: rows + heights[bank]++, lanes: 0 });
                words.get(key).lanes |= 1 << lane;
            }
        }
        if (lanes.length > 0) groups.push({ firstRow: rows, words: [...words.values()] });
        rows += Math.max(...heights);
    }
    const words = groups.flatMap((group) => group.words.map((word) => ({ ...word, late: word.row > group.firstRow })));
    return { rows, words, groupRows: groups.map((group) => group.firstRow) };
}

function bankFigure(sample) {
    const { rows, words, groupRows } = stackWords(sample);
    const banksTop = 62;
    const rowHeight = rows > 16 ? 10 : COLUMN;
    const rowTop = (row) => banksTop + COLUMN + 3 + row * rowHeight;
    const firstWord = (lane) => words.find((word) => hasLane(word.lanes, lane));
    const bankLook = (bank) => (words.some((word) => word.bank === bank && word.late) ? "extra" : "empty");
    const isLabelled = (row) => rows <= 16 || row % 4 === 3 || row === 0;

    const passes = sample.cost / rows;
    const verdict =
        sample.cost > sample.ideal
            ? `${counted(sample.cost, "wavefront")} where ${sample.ideal} would do`
            : `${counted(sample.cost, "wavefront")}, no conflict`;
    const picture = drawing(
        rowTop(rows),
        `Lanes against the 32 banks: ${verdict}`,
        lanesOf(sample.mask).map((lane) => wire(lane, firstWord(lane).bank, COLUMN, banksTop, firstWord(lane).late)),
        requestLanes(sample.mask),
        rowLabel(banksTop + COLUMN / 2, "bank"),
        LANES.map((bank) => cell({ x: columnLeft(bank), y: banksTop, look: bankLook(bank), caption: bank })),
        Array.from({ length: rows }, (_, row) =>
            svg(
                "g",
                { class: "wavefront" },
                isLabelled(row) && rowLabel(rowTop(row + 0.5), row === 0 ? `wavefront ${passes}` : (row + 1) * passes),
                LANES.map((bank) => cell({ x: columnLeft(bank), y: rowTop(row), height: rowHeight, look: "empty" })),
            ),
        ),
        words.map((word) =>
            cell({
                x: columnLeft(word.bank),
                y: rowTop(word.row),
                height: rowHeight,
                look: word.late ? "word extra" : "word used",
                caption: sharersCaption(word.lanes),
                lanes: word.lanes,
                tip: `Byte ${word.index * WORD_BYTES}, in bank ${word.bank}, for ${laneList(word.lanes)}`,
            }),
        ),
        groupRows
            .slice(1)
            .map((row) => svg("path", { class: "divider", d: `M${GUTTER - 4} ${rowTop(row)}H${DRAWING_WIDTH}` })),
    );

    const grouping =
        sample.lanesPerGroup < WARP_SIZE && ` Lanes are served ${sample.lanesPerGroup} at a time at this width.`;
    return figure(
        [`Shared ${sample.kind}`, sample.array && [" · ", html("code", {}, sample.array)]],
        verdict,
        sample.cost > sample.ideal,
        picture,
        html(
            "p",
            {},
            "A bank serves one 4-byte word in each wavefront, so words in the same bank queue up.",
            grouping,
            sample.repeatsQueue && " Atomics on the same word queue up too.",
            passes > 1 && ` Each row takes ${passes} wavefronts, as a compare-and-swap does.`,
            ` This is ${warpName(sample.warp)}, with ${counted(sample.width, "byte")} a lane.`,
        ),
        addressTable(
            ["Lane", "Byte", "Bank", "Wavefront"],
            lanesOf(sample.mask).map((lane) => [
                lane,
                sample.offsets[lane],
                firstWord(lane).bank,
                firstWord(lane).row * passes + 1,
            ]),
        ),
    );
}
