// The instructions around a site, with arrows from where samples landed to their cause.

import {bar, html, svg, withAttributes} from './dom.js';
import {amount, briefAmount} from './wording.js';

/** @import {Facts, Instruction, Recording, Site} from './data.js' */

const ROW_HEIGHT = 20, ARROW_SPAN = 64, DEEPEST_LOOP = 6; // as in code.css
const LEAST_ARROW = 0.02; // of the largest bar

/**
 * @param {Facts} facts
 * @param {'landed'|'blamed'} kind
 * @param {number} value
 * @param {number} largest
 */
function meter(facts, kind, value, largest) {
    return html('span', `meter ${kind}-meter`, bar(kind, value / largest),
        value > 0 && html('span', 'value', briefAmount(facts, value)));
}

/**
 * @param {Recording} recording
 * @param {Site} site
 * @param {number} largest
 */
function arrows({facts, tables}, site, largest) {
    const isShown = (/** @type {number} */ row) => row >= site.first && row < site.end;
    const middle = (/** @type {number} */ row) => (row - site.first + 0.5) * ROW_HEIGHT;
    const isOwn = (/** @type {number} */ row) => tables.listing.rows[row].site === site.address;
    const drawing = svg('svg', {class: 'arrows', width: ARROW_SPAN,
        height: (site.end - site.first) * ROW_HEIGHT});
    const flows = tables.flows.rows.filter(({from, to, events}) => isShown(from) && isShown(to) &&
        events >= LEAST_ARROW * (isOwn(to) || isOwn(from) ? site.attributed : largest));
    for (const {from, to, events} of flows.sort((a, b) => Number(isOwn(a.to)) - Number(isOwn(b.to)))) {
        const width = 1 + 5 * events / largest, head = 3 + width / 2, neck = ARROW_SPAN - 9;
        const start = middle(from), end = middle(to), title = svg('title', {});
        const isLit = isOwn(to) || (isOwn(from) && !site.attributed);
        title.textContent = `${amount(facts, events)} landed on ${tables.listing.rows[from].address}, ` +
            `blamed on ${tables.listing.rows[to].address}`;
        drawing.appendChild(svg('g', {class: isLit ? 'own' : 'other'})).append(title,
            svg('path', {class: 'shaft', 'stroke-width': width,
                d: `M1 ${start}C${neck * 0.7} ${start} ${neck * 0.3} ${end} ${neck} ${end}`}),
            svg('path', {d: `M${neck} ${end - head}L${ARROW_SPAN - 1} ${end}L${neck} ${end + head}z`}));
    }
    return drawing;
}

/**
 * @param {Facts} facts
 * @param {Instruction} row
 * @param {Site} site
 * @param {number} largest
 */
function instructionRow(facts, row, site, largest) {
    const loops = html('span', 'loops'), [name, ...operands] = row.instruction.split(' ');
    loops.style.width = `${6 * Math.min(row.loop_depth, DEEPEST_LOOP)}px`;
    return withAttributes(html('div', `row ${row.site === site.address ? 'own' : ''}`,
        meter(facts, 'landed', row.raw, largest), html('span', 'gutter'),
        meter(facts, 'blamed', row.attributed, largest), html('span', 'address', row.address), loops,
        html('span', 'text', html('b', '', name), ` ${operands.join(' ')}`)),
    {id: `at-${row.address}`, role: 'option'});
}

/**
 * @param {Recording} recording
 * @param {Site} site
 * @param {Instruction[]} instructions
 */
export function listingPane(recording, site, instructions) {
    const largest = Math.max(1, ...instructions.map(row => Math.max(row.raw, row.attributed)));
    const rows = instructions.map(row => instructionRow(recording.facts, row, site, largest));
    const pane = html('div', 'pane listing',
        html('div', 'row head', html('span', 'meter', 'Raw'), html('span', 'gutter', 'blame →'),
            html('span', 'meter blamed-meter', 'Attributed'),
            html('span', 'text', site.is_cut ? 'Part of the function; micprof annotate has it all'
                : 'Instructions')),
        withAttributes(html('div', 'rows', ...rows, arrows(recording, site, largest)),
            {role: 'listbox', 'aria-label': 'Instructions'}));
    return {pane, rows};
}
