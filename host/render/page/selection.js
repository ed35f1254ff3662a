// What the reader has chosen, and the sums of the cells within it. This is all the arithmetic
// that the page does: the host has already attributed every cell.

/** @import {Recording} from './data.js' */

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
 * @param {Recording} recording
 * @param {Chosen} chosen
 * @param {Sums} sums
 */
function addCells({tables, cells: {starts, bins, columns, events}}, chosen, sums) {
    const {byCpu, byThreadAndBin, byThreadAndSite} = sums, shape = tables.cube;
    const hasBin = maskOf(chosen.bins, shape.bins), hasSite = maskOf(chosen.sites, shape.columns);
    for (let seat = 0; seat < tables.seats.rows.length; seat++) {
        const {thread, cpu} = tables.seats.rows[seat];
        if (!isChosen(chosen.members, tables.threads.rows[thread].member))
            continue;
        const hasCpu = Number(isChosen(chosen.cpus, cpu));
        const binRow = thread * shape.bins, siteRow = thread * shape.columns;
        let within = 0;
        for (let i = starts[seat], end = starts[seat + 1]; i < end; i++) {
            const inTime = events[i] * hasBin[bins[i]], site = hasSite[columns[i]];
            within += inTime * site;
            byThreadAndBin[binRow + bins[i]] += events[i] * site * hasCpu;
            byThreadAndSite[siteRow + columns[i]] += inTime * hasCpu;
        }
        sums.byThread[thread] += within * hasCpu;
        if (cpu !== null && isChosen(chosen.threads, thread))
            byCpu[cpu] += within;
    }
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
