// A request to global memory, drawn as the 32-byte sectors that it moves, with the bytes that lanes asked for.

const SECTOR_BYTES = 32;
const SECTORS_IN_ROW = 4;

/** Lists the sectors by address. Each has `pieces`, which maps a byte offset to the lanes that start there. */
function touchedSectors(sample) {
    const sectors = new Map();
    for (const lane of lanesOf(sample.mask)) {
        const byte = sample.offsets[lane] % SECTOR_BYTES;
        const start = sample.offsets[lane] - byte;
        if (!sectors.has(start)) sectors.set(start, { start, pieces: new Map() });
        const { pieces } = sectors.get(start);
        pieces.set(byte, pieces.get(byte) | (1 << lane));
    }
    return [...sectors.values()].sort((a, b) => a.start - b.start);
}

function sectorFigure(sample) {
    const sectors = touchedSectors(sample);
    const [top, rowHeight, gap] = [COLUMN + 10, 34, 8];
    const pitch = (WARP_SIZE * COLUMN + gap) / SECTORS_IN_ROW;
    const byteWidth = (pitch - gap) / SECTOR_BYTES;

    const drawSector = ({ start, pieces }, index) => {
        const x = GUTTER + (index % SECTORS_IN_ROW) * pitch;
        const y = top + Math.floor(index / SECTORS_IN_ROW) * rowHeight + 13;
        const skips = index > 0 && start > sectors[index - 1].start + SECTOR_BYTES;
        const isFull = pieces.size * sample.width >= SECTOR_BYTES;
        return svg(
            "g",
            { class: "sector" },
            svg("text", { class: "offset", x: x + 1, y: y - 6 }, skips && "… ", `+${inFull(start)}`),
            !isFull && cell({ x, y, width: pitch - gap, look: "wasted" }),
            [...pieces].map(([byte, lanes]) =>
                cell({
                    x: x + byte * byteWidth,
                    y,
                    width: Math.min(sample.width, SECTOR_BYTES - byte) * byteWidth,
                    look: "used",
                    caption: sample.width >= 4 ? sharersCaption(lanes) : undefined,
                    lanes,
                    tip: `Byte ${start + byte}, for ${laneList(lanes)}`,
                }),
            ),
        );
    };

    const used = sectors.reduce((sum, { pieces }) => sum + pieces.size * sample.width, 0);
    const moved = sectors.length * SECTOR_BYTES;
    const verdict =
        counted(sample.cost, "sector") +
        (sample.cost > sample.ideal ? ` where ${sample.ideal} would do` : ", the ideal");
    const height = top + Math.ceil(sectors.length / SECTORS_IN_ROW) * rowHeight - 4;
    return figure(
        `Global ${sample.kind}`,
        verdict,
        sample.cost > sample.ideal,
        drawing(
            height,
            `Lanes against 32-byte sectors: ${verdict}`,
            requestLanes(sample.mask),
            rowLabel(top + 13 + COLUMN / 2, "sectors"),
            sectors.map(drawSector),
        ),
        html(
            "p",
            { class: "key" },
            legend({ used: `${counted(used, "byte")} used`, wasted: `${inFull(moved - used)} moved for nothing` }),
        ),
        html(
            "p",
            {},
            "Memory moves in whole sectors of 32 bytes, however few of them lanes ask for.",
            sample.repeatsQueue &&
                sample.cost > sectors.length &&
                " Atomics on one address take turns, and each turn counts its sector again.",
            ` This is ${warpName(sample.warp)}, with ${counted(sample.width, "byte")} a lane.`,
        ),
        addressTable(
            ["Lane", "Byte", "Sector"],
            lanesOf(sample.mask).map((lane) => [
                lane,
                sample.offsets[lane],
                Math.floor(sample.offsets[lane] / SECTOR_BYTES),
            ]),
        ),
    );
}
