// Threads over time, and threads over sites. The two have the same rows.

import {isChosen, range, sum} from './selection.js';
import {amountOfNoun, binStart, duration, noun, percent, roughAmount, span, threadName} from './wording.js';

/** @import {Axis, HeatMap} from './grid_paint.js' */
/** @import {Scene} from './selection.js' */

/**
 * @typedef {object} ThreadRows
 * @property {number[][]} groups The threads of each row.
 * @property {string} each What one row is.
 * @property {(row: number) => string} name
 * @property {Axis} axis
 */

const MOST_ROWS = 490;

/**
 * Those of the chosen rank, that ran on the chosen cores.
 * @param {Scene} scene
 */
function shownThreads({recording: {tables}, chosen}) {
    const all = range(0, tables.threads.rows.length - 1)
        .filter(thread => isChosen(chosen.members, tables.threads.rows[thread].member));
    const seated = new Set(tables.seats.rows
        .filter(seat => isChosen(chosen.cpus, seat.cpu)).map(seat => seat.thread));
    return chosen.cpus && all.some(thread => seated.has(thread))
        ? all.filter(thread => seated.has(thread)) : all;
}

/**
 * Too many threads for a pixel each share rows: by rank, or else with their neighbours.
 * @param {Scene} scene
 * @returns {ThreadRows}
 */
export function threadRows(scene) {
    const {recording, chosen, sums} = scene, {threads, members} = recording.tables;
    const shown = shownThreads(scene), band = Math.ceil(shown.length / MOST_ROWS);
    const byMember = band > 1 && members.rows.length > 1 && !chosen.members;
    /** @type {number[][]} */
    const groups = byMember ? members.rows.map(() => []) : [];
    shown.forEach((thread, i) =>
        (groups[byMember ? threads.rows[thread].member : Math.floor(i / band)] ??= []).push(thread));

    const nameOf = (/** @type {number[]} */ some) =>
        span('thread', threadName(recording, some[0]), threadName(recording, some[some.length - 1]));
    const describeOne = (/** @type {number} */ index) => {
        const {name, with_agent} = threads.rows[index];
        return `${nameOf([index])}${name ? ` (${name})` : ''}${with_agent ? ', * on the agent\'s core' : ''}`;
    };
    const member = members.rows[0].name.startsWith('rank ') ? 'rank' : 'input';
    return {
        groups,
        each: byMember ? member : band > 1 ? `${band} threads` : 'thread',
        name: row => byMember ? members.rows[row].name
            : band > 1 ? nameOf(groups[row]) : describeOne(groups[row][0]),
        axis: {
            title: byMember ? member : members.rows.length > 1 ? `${member}/thread` : 'thread',
            labels: groups.map(([first], row) => byMember ? members.rows[row].name.replace(/^rank /, '')
                : `${threads.rows[first].with_agent ? '*' : ''}${threadName(recording, first)}`),
            size: 26,
            totals: groups.map(group => sum(group.map(thread => sums.byThread[thread]))),
            isChosen: row => groups[row].some(thread => isChosen(chosen.threads, thread)),
            choose: (first, last) => {
                const some = groups.slice(first, last + 1).flat();
                if (byMember && first === last)
                    scene.choose('members', members.rows[first].name, [first]);
                else if (some.length)
                    scene.choose('threads', nameOf(some), some);
            },
        },
    };
}

/**
 * @param {Scene} scene
 * @param {ThreadRows} rows
 * @param {Axis} columns
 * @param {Float64Array} byThread
 * @param {number[]} picks The columns of that which the map shows.
 * @param {(pick: number) => string[]} nameColumn
 */
function threadMap({recording: {facts, tables}}, rows, columns, byThread, picks, nameColumn) {
    const width = picks.length, stride = byThread.length / tables.threads.rows.length;
    const values = new Float64Array(rows.groups.length * width);
    rows.groups.forEach((group, row) => {
        for (const thread of group)
            for (let column = 0; column < width; column++)
                values[row * width + column] += byThread[thread * stride + picks[column]];
    });

    const describe = (/** @type {number} */ row, /** @type {number} */ column) => {
        const totals = Array.from((row < 0 ? columns : rows.axis).totals ?? []);
        const isTotal = row < 0 || column < 0;
        const value = isTotal ? totals[Math.max(row, column)] : values[row * width + column];
        const whole = sum(isTotal ? totals : values.subarray(row * width, (row + 1) * width));
        return [
            `${amountOfNoun(facts, value)}, ${percent(value / whole)} of ` +
                (isTotal ? 'these bars' : 'this row'),
            ...row < 0 ? [] : [rows.name(row)],
            ...column < 0 ? [] : nameColumn(picks[column]),
        ];
    };
    const word = (/** @type {number} */ value) => roughAmount(facts, value);
    return {rows: rows.axis, columns, values, describe, word};
}

/**
 * @param {Scene} scene
 * @param {ThreadRows} rows
 * @returns {?HeatMap}
 */
export function timeMap(scene, rows) {
    const {recording, chosen, sums} = scene, {facts, tables: {cube}} = recording;
    if (facts.seconds === null || !cube.cells || !rows.groups.length)
        return null;
    const stretch = (/** @type {number} */ first, /** @type {number} */ last) =>
        `${binStart(recording, first)} to ${binStart(recording, last + 1)} s`;
    const bins = range(0, cube.bins - 1);
    /** @type {Axis} */
    const columns = {
        title: facts.source === 'model' ? 'modelled seconds' : 'seconds',
        labels: bins.map(bin => String(binStart(recording, bin))),
        labelsStarts: true,
        size: Infinity,
        totals: sums.byBin,
        isChosen: bin => isChosen(chosen.bins, bin),
        choose: (first, last) => scene.choose('bins', stretch(first, last), range(first, last)),
    };
    return {
        ...threadMap(scene, rows, columns, sums.byThreadAndBin, bins, bin => [stretch(bin, bin)]),
        hint: `Click a ${rows.each === 'rank' ? 'rank' : 'thread'}, or drag over time`,
        unit: `${noun(facts)} for each ${rows.each} and ${duration(cube.bin_ns)}`,
        click: row => rows.axis.choose(row, row),
    };
}

/**
 * @param {Scene} scene
 * @param {number} first
 * @param {number} last
 */
export function chooseSites(scene, first, last) {
    const {sites} = scene.recording, site = sites[first];
    const label = !site ? 'all other sites' : first === last ? site.title
        : span('site', first + 1, last < sites.length ? last + 1 : 'the rest');
    scene.choose('sites', label, range(first, last));
}

/**
 * @param {Scene} scene
 * @param {ThreadRows} rows
 * @returns {?HeatMap}
 */
export function siteMap(scene, rows) {
    const {recording: {facts, tables, sites}, chosen, sums} = scene;
    if (!facts.total || !rows.groups.length || tables.threads.rows.every(thread => thread.tid === null))
        return null;
    const hasRest = sum(sites.map(site => site.attributed)) < facts.total;
    const picks = [...sites.filter(site => site.attributed).map(site => site.column),
        ...hasRest ? [sites.length] : []];
    /** @type {Axis} */
    const columns = {
        title: 'site',
        labels: picks.map(pick => sites[pick] ? String(pick + 1) : 'rest'),
        longLabels: picks.map(pick => sites[pick]?.name ?? 'rest'),
        hasRest,
        size: Infinity,
        totals: picks.map(pick => sums.bySite[pick]),
        isChosen: column => isChosen(chosen.sites, picks[column]),
        choose: (first, last) => chooseSites(scene, picks[first], picks[last]),
    };
    const nameSite = (/** @type {number} */ column) => {
        const site = sites[column];
        return site ? [`site ${column + 1}: ${site.title}`,
            ...site.function ? [`in ${site.function}`] : []]
            : ['All other sites together, which may be off the scale'];
    };
    return {
        ...threadMap(scene, rows, columns, sums.byThreadAndSite, picks, nameSite),
        hint: 'Click a site',
        unit: `${noun(facts)} for each ${rows.each} and site`,
        click: (_, column) => columns.choose(column, column),
    };
}
