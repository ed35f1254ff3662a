// Figures and names, worded as the text reports word them.

/** @import {Facts, Gather, Recording} from './data.js' */

const WHOLE = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});
const ROUNDED = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 4});

/**
 * Rounds a tie to even, as printf does, lest a table and the sentence beside it differ.
 * @param {number} value
 * @param {number} decimals
 */
export function fixed(value, decimals) {
    const isTie = value * 2 ** (decimals + 1) % 2 === 1, below = Math.floor(value * 10 ** decimals);
    return (isTie && below % 2 === 0 ? below / 10 ** decimals : value).toFixed(decimals);
}

/** @param {number} ns */
export function duration(ns) {
    const units = ['ns', 'us', 'ms', 's'];
    let unit = 0;
    for (; ns >= 999.5 && unit < units.length - 1; unit++)
        ns /= 1000;
    return ns ? `${fixed(ns, !unit || ns >= 99.95 ? 0 : ns >= 9.995 ? 1 : 2)} ${units[unit]}` : '0';
}

/**
 * @param {Facts} facts
 * @param {number} value From one of the host's tables.
 */
export function amount(facts, value) {
    return facts.unit === 'ns' ? duration(value) : WHOLE.format(value);
}

/**
 * One that fits on a bar.
 * @param {Facts} facts
 * @param {number} value
 */
export function briefAmount(facts, value) {
    return facts.unit === 'ns' || value < 1e10 ? amount(facts, value) : `${ROUNDED.format(value / 1e9)} G`;
}

/**
 * @param {Facts} facts
 * @param {number} value A sum of cells, whose last digits mean nothing.
 */
export function roughAmount(facts, value) {
    return facts.unit === 'ns' ? duration(value) : ROUNDED.format(Math.round(value));
}

/**
 * What follows an amount.
 * @param {Facts} facts
 */
export function noun(facts) {
    return `${facts.unit === 'ns' ? 'of CPU ' : facts.source === 'model' ? 'modelled ' : ''}${facts.noun}`;
}

/**
 * "1,600 fills" or "2.50 s of CPU time".
 * @param {Facts} facts
 * @param {number} value
 */
export function amountOfNoun(facts, value) {
    return `${roughAmount(facts, value)} ${noun(facts)}`;
}

/**
 * All that the report holds.
 * @param {Facts} facts
 */
export function wholeName(facts) {
    return facts.is_filtered ? 'filtered run' : 'whole run';
}

/** @param {number} fraction */
export function percent(fraction) {
    return fraction > 0 && fraction < 0.0005 ? '<0.1%' : `${fixed(100 * (fraction || 0), 1)}%`;
}

/**
 * "core 4" or "cores 4 to 7".
 * @param {string} thing
 * @param {string|number} first
 * @param {string|number} last
 */
export function span(thing, first, last) {
    return first === last ? `${thing} ${first}` : `${thing}s ${first} to ${last}`;
}

/**
 * The start of a time bin, in seconds; past the last bin, the end of the run, rounded up to a digit
 * more than the bins have.
 * @param {Recording} recording
 * @param {number} bin
 */
export function binStart({facts, tables}, bin) {
    const grain = 10 ** Math.max(0, Math.floor(Math.log10(tables.cube.bin_ns)) - 1);
    const end = Math.ceil(facts.until_ns / grain) * grain;
    return Math.min(facts.from_ns + bin * tables.cube.bin_ns, end) / 1e9;
}

/**
 * @param {Recording} recording
 * @param {number} index
 */
export function threadName({tables}, index) {
    const {tid, member} = tables.threads.rows[index], members = tables.members.rows;
    const own = tid === null ? 'unknown' : tid === 0 ? '[idle]' : String(tid);
    return members.length > 1 ? `${members[member].name.replace(/^rank /, '')}/${own}` : own;
}

/** @param {string} path */
export function baseName(path) {
    return path.slice(path.lastIndexOf('/') + 1);
}

/** @param {Gather} gather */
export function patternName(gather) {
    return gather.stride ? `${gather.pattern} ${gather.stride} B` : gather.pattern;
}
