// What the reader has chosen, and the sums of the cells within it. This is all the arithmetic
// that the page does: the host has already attributed every cell.

/** @import {Cells, Recording} from './data.js' */

/**
 * @typedef {{label: string, items: Set<number>}} Choice Rows of one of the host's tables.
 * @typedef {'members'|'cpus'|'threads'|'bins'|'sites'} Dimension
 * @typedef {Partial<Record<Dimension, Choice>>} Chosen
 *
 * @typedef {object} Sums Each leaves out the choices along its own axes, which it highlights.
 * @property {Float64Array} byCpu
 * @property {Float64Array} byThreadAndBin
 * @property {Float64Array} byThreadAndSite
 * @property {Float64Array} byThread
 * @property {Float64Array} byBin
 * @property {Float64Array} bySite
 * @property {number} total Within all the choices.
 *
 * @typedef {object} Scene All that a view is drawn from.
 * @property {Recording} recording
 * @property {Chosen} chosen
 * @property {Sums} sums
 * @property {(dimension: Dimension, label: string, items: number[]) => void} choose
 *     Choosing the same again, or no items, drops the choice.
 */

/**
 * @param {number} first
 * @param {number} last
 */
export function range(first, last) {
    return Array.from({length: last - first + 1}, (_, i) => first + i);
}

/**
 * @param {Choice|undefined} choice
 * @param {?number} item
 */
export function isChosen(choice, item) {
    return !choice || (item !== null && choice.items.has(item));
}

/** @param {Iterable<number>} values */
export function sum(values) {
    let total = 0;
    for (const value of values)
        total += value;
    return total;
}

/**
 * @param {Choice|undefined} choice
 * @param {number} count
 */
function maskOf(choice, count) {
    return Uint8Array.from({length: count}, (_, item) => Number(isChosen(choice, item)));
}

/**
 * Adds one seat's cells to its thread's rows, and returns their sum within the chosen bins and
 * sites. A million cells may pass through here for each click.
 * @param {Cells} cells
 * @param {number} seat
 * @param {{bins: Uint8Array, sites: Uint8Array}} masks
 * @param {Float64Array} byBin
 * @param {Float64Array} bySite
 */
function addSeat({starts, bins, columns, events}, seat, masks, byBin, bySite) {
    const hasSite = masks.sites;
    let within = 0;
    for (let i = starts[seat], end = starts[seat + 1]; i < end;) {
        const bin = bins[i], hasBin = masks.bins[bin];
        let ofBin = 0;
        for (; i < end && bins[i] === bin; i++) {
            if (hasSite[columns[i]])
                ofBin += events[i];
            if (hasBin)
                bySite[columns[i]] += events[i];
        }
        byBin[bin] += ofBin;
        within += ofBin * hasBin;
    }
    return within;
}

/**
 * @param {Recording} recording
 * @param {Chosen} chosen
 * @param {Sums} sums
 */
function addCells({tables, cells}, chosen, sums) {
    const {bins, columns} = tables.cube;
    const masks = {bins: maskOf(chosen.bins, bins), sites: maskOf(chosen.sites, columns)};
    const discarded = new Float64Array(bins + columns);
    tables.seats.rows.forEach(({thread, cpu}, seat) => {
        const hasCpu = isChosen(chosen.cpus, cpu), hasThread = isChosen(chosen.threads, thread);
        if (!isChosen(chosen.members, tables.threads.rows[thread].member) || (!hasCpu && !hasThread))
            return;
        const within = addSeat(cells, seat, masks,
            hasCpu ? sums.byThreadAndBin.subarray(thread * bins) : discarded,
            hasCpu ? sums.byThreadAndSite.subarray(thread * columns) : discarded);
        if (hasCpu)
            sums.byThread[thread] += within;
        if (hasThread && cpu !== null)
            sums.byCpu[cpu] += within;
    });
}

/**
 * @param {Recording} recording
 * @param {Chosen} chosen
 * @returns {Sums}
 */
export function addUp(recording, chosen) {
    const {cube: {bins, columns}, threads, cpus} = recording.tables, count = threads.rows.length;
    const sums = {
        byCpu: new Float64Array(cpus.rows.length),
        byThreadAndBin: new Float64Array(count * bins),
        byThreadAndSite: new Float64Array(count * columns),
        byThread: new Float64Array(count),
        byBin: new Float64Array(bins),
        bySite: new Float64Array(columns),
        total: 0,
    };
    addCells(recording, chosen, sums);
    for (const thread of chosen.threads?.items ?? range(0, count - 1)) {
        sums.total += sums.byThread[thread];
        for (let bin = 0; bin < bins; bin++)
            sums.byBin[bin] += sums.byThreadAndBin[thread * bins + bin];
        for (let column = 0; column < columns; column++)
            sums.bySite[column] += sums.byThreadAndSite[thread * columns + column];
    }
    return sums;
}
