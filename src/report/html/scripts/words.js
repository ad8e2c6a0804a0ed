// Numbers and lanes as words.

const WARP_SIZE = 32;
const LANES = Array.from({ length: WARP_SIZE }, (_, lane) => lane);
const hasLane = (mask, lane) => ((mask >>> lane) & 1) === 1;
const lanesOf = (mask) => LANES.filter((lane) => hasLane(mask, lane));

const inFull = new Intl.NumberFormat("en-US").format;
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 }).format;
const inBrief = (count) => (count < 100000 ? inFull(count) : compact(count));
const counted = (count, one, many = `${one}s`) => `${inFull(count)} ${count === 1 ? one : many}`;

/** Formats a percentage, and never rounds to 0% or 100% unless that is exact. */
const percent = (part, whole) =>
    `${part === 0 ? 0 : part === whole ? 100 : clamp(Math.round((100 * part) / whole), 1, 99)}%`;

const warpName = ({ block, warp }) => `warp ${warp} of block ${block}`;

/** Capitalises a phrase, unless it starts with a name such as `threadIdx.x`. */
const capitalised = (text) => text.replace(/^[a-z](?=[a-z]*(?: |$))/, (letter) => letter.toUpperCase());

/** Turns a phrase from the diagnosis into a sentence, with its backquoted parts set as code. */
const sentence = (phrase) =>
    `${capitalised(phrase)}.`.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));

/** Formats an index without its trailing zeros, as in "(3, 1)". */
const position = ([x, y, z]) => (z > 0 ? `(${x}, ${y}, ${z})` : y > 0 ? `(${x}, ${y})` : `${x}`);

/** Formats a size without its trailing ones, as in "64 × 64". */
const extent = ([x, y, z]) => (z > 1 ? [x, y, z] : y > 1 ? [x, y] : [x]).join(" × ");

/** The runs of neighbouring lanes in a mask, each as [first, last]. */
function laneRuns(mask) {
    const runs = [];
    for (const lane of lanesOf(mask)) {
        if (runs.at(-1)?.[1] === lane - 1) runs.at(-1)[1] = lane;
        else runs.push([lane, lane]);
    }
    return runs;
}

/** Names the lanes of a mask, as in "lane 3", "lanes 0–3, 8" or "lanes 1, 3, … 31". */
function laneList(mask) {
    const lanes = lanesOf(mask);
    const stride = lanes[1] - lanes[0];
    if (lanes.length > 4 && stride > 1 && lanes.every((lane, index) => lane === lanes[0] + index * stride)) {
        return `lanes ${lanes[0]}, ${lanes[1]}, … ${lanes.at(-1)}`;
    }
    const runs = laneRuns(mask).map(([first, last]) => (first === last ? first : `${first}–${last}`));
    return `${lanes.length === 1 ? "lane" : "lanes"} ${runs.join(", ")}`;
}
