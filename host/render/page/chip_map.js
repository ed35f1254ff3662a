// The chip: cores across, and each host's hardware threads down.

import {isChosen, range, sum} from './selection.js';
import {amountOfNoun, noun, percent, roughAmount, span, threadName} from './wording.js';

/** @import {Cpu} from './data.js' */
/** @import {Band, HeatMap} from './grid_paint.js' */
/** @import {Scene} from './selection.js' */
/** @typedef {Cpu & {index: number, row: number}} PlacedCpu */

const THREADS_NAMED = 4, TALLEST_CHIP = 160;

/**
 * The CPUs of the chosen rank's host, or of all hosts.
 * @param {Scene} scene
 */
function placeCpus({recording: {tables}, chosen}) {
    const hosts = new Set(tables.members.rows
        .filter((_, member) => isChosen(chosen.members, member)).map(member => member.host));
    /** @type {PlacedCpu[]} */
    const cpus = tables.cpus.rows.map((cpu, index) => ({...cpu, index, row: 0}))
        .filter(cpu => hosts.has(cpu.host)).sort((a, b) => a.host - b.host || a.thread - b.thread);
    /** @type {string[]} */
    const labels = [];
    /** @type {Band[]} */
    const bands = [];
    cpus.forEach((cpu, i) => {
        if (cpu.host !== cpus[i - 1]?.host)
            bands.push({label: cpu.host_name ?? '', first: labels.length, count: 0});
        if (cpu.host !== cpus[i - 1]?.host || cpu.thread !== cpus[i - 1].thread)
            labels.push(hosts.size > 1 ? `${cpu.host_name}/${cpu.thread}` : String(cpu.thread));
        cpu.row = labels.length - 1;
        bands[bands.length - 1].count = labels.length - bands[bands.length - 1].first;
    });
    return {cpus, labels, bands: bands.length > 1 ? bands : undefined};
}

/**
 * @param {Scene} scene
 * @param {PlacedCpu[]} cpus One, or a row or column of them.
 * @param {string} place
 */
function describeCpus({recording, sums}, cpus, place) {
    const {facts, tables} = recording, indices = new Set(cpus.map(cpu => cpu.index));
    const values = cpus.map(cpu => sums.byCpu[cpu.index]);
    const isOneCore = new Set(cpus.map(cpu => `${cpu.host} ${cpu.core}`)).size === 1;
    if (!cpus.length || (facts.is_core_level && !isOneCore))
        return [];

    // Each hardware thread of a core reads the whole core's count.
    const value = facts.is_core_level ? Math.max(...values) : sum(values);
    const threads = [...new Set(tables.seats.rows
        .filter(seat => indices.has(seat.cpu ?? -1)).map(seat => seat.thread))];
    const names = threads.length > THREADS_NAMED ? `${threads.length} threads`
        : `thread${threads.length > 1 ? 's' : ''} ${threads.map(t => threadName(recording, t)).join(', ')}`;
    return [
        amountOfNoun(facts, value) + (facts.is_core_level ? ''
            : `, ${percent(value / sum(sums.byCpu))} of this map`),
        place,
        threads.length ? `Ran ${names}` : '',
        isOneCore && cpus[0].with_agent ? '* micprof\'s agent kept to this core' : '',
    ].filter(Boolean);
}

/**
 * @param {Scene} scene
 * @returns {?HeatMap}
 */
export function chipMap(scene) {
    const {recording: {facts, tables}, chosen, sums} = scene;
    const {cpus, labels, bands} = placeCpus(scene);
    if (!cpus.length || tables.seats.rows.every(seat => seat.cpu === null))
        return null;
    const cores = cpus.reduce((most, cpu) => Math.max(most, cpu.core + 1), 0);
    const values = new Float64Array(labels.length * cores).fill(NaN);
    const indices = new Int32Array(values.length);
    for (const cpu of cpus) {
        values[cpu.row * cores + cpu.core] = sums.byCpu[cpu.index];
        indices[cpu.row * cores + cpu.core] = cpu.index;
    }
    const at = (/** @type {number} */ row, /** @type {number} */ core) =>
        cpus.filter(cpu => (row < 0 || cpu.row === row) && (core < 0 || cpu.core === core));
    const coreName = (/** @type {PlacedCpu} */ cpu) =>
        `core ${cpu.core}${tables.members.rows.some(m => m.host) ? ` of ${cpu.host_name}` : ''}`;
    const choose = (/** @type {string} */ label, /** @type {(cpu: PlacedCpu) => boolean} */ test) =>
        scene.choose('cpus', label, cpus.filter(test).map(cpu => cpu.index));
    return {
        hint: 'Click a core, or drag across several',
        rows: {title: bands ? 'host' : 'hw thread', labels, bands, isChosen: () => true,
            size: Math.min(cores > 16 ? 18 : 26, Math.ceil(TALLEST_CHIP / labels.length)),
            choose: (first, last) => choose(span('hardware thread', labels[first], labels[last]),
                cpu => cpu.row >= first && cpu.row <= last)},
        columns: {title: 'core', labels: range(0, cores - 1).map(String), size: 120,
            isChosen: () => true,
            choose: (first, last) => choose(span('core', first, last),
                cpu => cpu.core >= first && cpu.core <= last)},
        values,
        unit: `${noun(facts)} for each hardware thread`,
        word: value => roughAmount(facts, value),
        isChosen: (row, core) => isChosen(chosen.cpus, indices[row * cores + core]),
        stars: cpus.filter(cpu => cpu.with_agent && !cpu.thread).map(cpu => [cpu.row, cpu.core]),
        describe: (row, core) => {
            const some = at(row, core);
            return describeCpus(scene, some, row < 0 ? `core ${core}`
                : core < 0 ? `hardware thread ${labels[row]} of every core`
                    : some.map(c => `${coreName(c)}, hardware thread ${c.thread} (CPU ${c.cpu})`).join());
        },
        click: (row, core) => at(row, core).forEach(
            own => choose(coreName(own), cpu => cpu.host === own.host && cpu.core === core)),
    };
}
