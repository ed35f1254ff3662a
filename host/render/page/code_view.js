// One site's source and instructions, side by side. The figures are those of the whole run.

import {bar, heading, html, makeRowsActive, refill, reveal, sentence, withAttributes} from './dom.js';
import {adviceOf, laneFigure} from './findings.js';
import {listingPane} from './listing.js';
import {amount, baseName, briefAmount, percent, wholeName} from './wording.js';

/** @import {Instruction, Recording, Site} from './data.js' */
/** @typedef {{file: string, line: number, raw: number, attributed: number, text?: string,
 *     is_newer?: boolean}} CodeLine */

const LINES_AROUND = 4;

/**
 * The lines that some instructions came from, and those near them. The site's file comes first.
 * @param {Recording} recording
 * @param {Site} site
 * @param {Instruction[]} instructions
 */
function linesOf({tables}, site, instructions) {
    const quoted = new Map(tables.source.rows.map(row => [`${row.line}:${row.file}`, row]));
    /** @type {Map<string, CodeLine>} */
    const lines = new Map();
    for (const {file, line, raw, attributed} of instructions) {
        if (!file || !line)
            continue;
        for (let near = line - LINES_AROUND; near <= line + LINES_AROUND; near++) {
            const key = `${near}:${file}`;
            if (near !== line && !quoted.has(key))
                continue;
            const sums = lines.get(key) ?? {file, line: near, raw: 0, attributed: 0, ...quoted.get(key)};
            sums.raw += near === line ? raw : 0;
            sums.attributed += near === line ? attributed : 0;
            lines.set(key, sums);
        }
    }
    return [...lines.values()].sort((a, b) => Number(b.file === site.file) - Number(a.file === site.file)
        || a.file.localeCompare(b.file) || a.line - b.line);
}

/** @param {CodeLine} line */
function fileTitle({file, text, is_newer}) {
    const folder = file.startsWith('/') ? file.slice(0, file.lastIndexOf('/')) : '';
    const remark = text === undefined ? `not read: report needs --source-dir ${folder}`
        : is_newer && 'newer than the capture';
    return withAttributes(html('div', 'row file', html('b', '', baseName(file)),
        remark && html('span', 'remark', remark)), {title: file});
}

/**
 * @param {Recording} recording
 * @param {CodeLine[]} lines
 */
function sourcePane({facts}, lines) {
    const largest = Math.max(1, ...lines.map(line => Math.max(line.raw, line.attributed)));
    const rows = lines.map(line => withAttributes(html('div', 'row',
        withAttributes(html('span', 'meter blamed-meter', bar('blamed', line.attributed / largest),
            bar('landed', line.raw / largest),
            line.attributed > 0 && html('span', 'value', briefAmount(facts, line.attributed))),
        {title: `Attributed: ${amount(facts, line.attributed)}. Raw: ${amount(facts, line.raw)}`}),
        html('span', 'address', String(line.line)), html('span', 'text', line.text)), {role: 'option'}));
    const parts = lines.flatMap((line, i) => [
        line.file !== lines[i - 1]?.file ? fileTitle(line)
            : line.text !== undefined && line.line > lines[i - 1].line + 1 && html('div', 'skip'),
        rows[i]]);
    const pane = html('div', 'pane source',
        html('div', 'row head', html('span', 'meter blamed-meter', 'Attributed'),
            html('span', 'text', 'Source; the thin bars are raw')),
        withAttributes(html('div', 'rows', ...parts), {role: 'listbox', 'aria-label': 'Source'}));
    return {pane, rows};
}

/**
 * Choosing a line marks its instructions, and choosing an instruction marks its line.
 * @param {HTMLElement} element
 * @param {Recording} recording
 * @param {Site} site
 */
function addPanes(element, recording, site) {
    const instructions = recording.tables.listing.rows.slice(site.first, site.end);
    const lines = linesOf(recording, site, instructions);
    const source = sourcePane(recording, lines), listing = listingPane(recording, site, instructions);
    element.append(html('div', 'panes', lines.length ? source.pane
        : html('p', 'hint', 'This code has no source lines, which take -g or a debug file.'), listing.pane));

    /** @typedef {{file: ?string, line: ?number}} Located */
    const mark = (/** @type {Located} */ place) => [
        {...source, places: lines}, {...listing, places: instructions},
    ].map(({rows, places}) => {
        const marks = places.map(
            own => own.line !== null && own.line === place.line && own.file === place.file);
        rows.forEach((row, i) => row.setAttribute('aria-selected', String(marks[i])));
        return marks.indexOf(true);
    });
    const show = (/** @type {typeof source} */ {pane, rows}, /** @type {number} */ index) =>
        rows[index] && reveal(pane, rows[index]);
    const [line] = mark(site), own = instructions.findIndex(row => row.address === site.address);
    makeRowsActive(source.rows, line, index => show(listing, mark(lines[index])[1]));
    makeRowsActive(listing.rows, own, index => show(source, mark(instructions[index])[0]));
    show(source, line);
    if (own >= 0)
        listing.pane.scrollTop = listing.rows[own].offsetTop - listing.pane.clientHeight / 3;
}

/**
 * @param {HTMLElement} element
 * @param {Recording} recording
 * @param {Site|undefined} site
 */
export function drawCode(element, recording, site) {
    element.hidden = !site;
    if (!site)
        return;
    const {gather} = site;
    refill(element,
        heading(`Site ${site.column + 1}: ${site.title}`,
            html('span', 'function', site.function && `in ${site.function}`),
            html('span', 'hint', `${percent(site.share)} of the ${wholeName(recording.facts)}`)),
        html('div', 'story',
            html('div', 'explanation', ...[
                site.summary ?? 'No instruction is known for these samples, so there is no code to show.',
                site.explanation].filter(Boolean).map(text => html('p', '', ...sentence(text)))),
            gather && html('div', '', laneFigure(gather), adviceOf(gather))));
    if (site.end > site.first)
        addPanes(element, recording, site);
}
