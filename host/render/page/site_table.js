// The top sites, within the chosen threads, cores and time.

import {placeKey} from './data.js';
import {bar, button, heading, html, makeRowsActive, refill, reveal, withAttributes} from './dom.js';
import {kindLabel} from './findings.js';
import {sum} from './selection.js';
import {amount, baseName, fixed, patternName, percent, roughAmount, wholeName} from './wording.js';

/** @import {Site} from './data.js' */
/** @import {Child} from './dom.js' */
/** @import {Scene} from './selection.js' */

/**
 * @typedef {object} TableColumn
 * @property {string} id
 * @property {string} title
 * @property {string} tip
 * @property {(site: Site) => number|string|null|undefined} key
 * @property {(site: Site) => Child[]} [cell] By default, the key.
 * @property {boolean} [isFigure] It is set on the right, and sorts from the largest.
 */

/** @param {Scene} scene */
function isFiltered({chosen}) {
    return Boolean(chosen.members ?? chosen.cpus ?? chosen.threads ?? chosen.bins);
}

/**
 * @param {Scene} scene
 * @returns {{columns: TableColumn[], rest: string}}
 */
function costColumns(scene) {
    const {recording: {facts, sites}, sums} = scene, isPart = isFiltered(scene);
    const value = (/** @type {Site} */ site) => isPart ? sums.bySite[site.column] : site.attributed;
    const total = isPart ? sum(sums.bySite) : facts.total, largest = Math.max(...sites.map(value));
    const rest = isPart ? sums.bySite[sites.length] : total - sum(sites.map(value));
    const word = (/** @type {number} */ events) => (isPart ? roughAmount : amount)(facts, events);
    const margin = (/** @type {Site} */ site) => isPart || facts.period === 1 ? null
        : Math.max(site.attributed - site.low, site.high - site.attributed) / total;
    return {
        rest: rest > 0 ? `All other sites: ${word(rest)} (${percent(rest / total)})` : '',
        columns: [
            {id: 'number', title: '#', tip: 'Its column in the map of sites', key: s => s.column + 1},
            {id: 'share', title: 'Share', tip: 'A ? means that the samples also fit another cause',
                isFigure: true, key: value,
                cell: s => [html('span', 'track', bar('blamed', value(s) / largest)),
                    `${s.ambiguous ? '? ' : ''}${percent(value(s) / total)}`]},
            {id: 'margin', title: '±', tip: 'The longer arm of the 95% interval', isFigure: true,
                key: margin, cell: s => [percent(margin(s) ?? 0)]},
            {id: 'attributed', title: 'Attributed', tip: 'What it is blamed for', isFigure: true,
                key: value, cell: s => [word(value(s))]},
            {id: 'raw', title: isPart ? `Raw, ${wholeName(facts)}` : 'Raw', tip: 'What landed on it',
                isFigure: true, key: s => s.raw, cell: s => [amount(facts, s.raw)]},
        ],
    };
}

/** @type {TableColumn[]} */
const PLACE_COLUMNS = [
    {id: 'kind', title: 'Kind', tip: 'Of memory access', key: s => s.kind,
        cell: s => [kindLabel(s.kind)]},
    {id: 'address', title: 'Address', tip: 'In its ELF file', key: s => s.address && Number(s.address),
        cell: s => [s.address]},
    {id: 'place', title: 'Source', tip: 'Its line, or else its ELF file',
        key: s => s.line || !s.image ? s.name : baseName(s.image)},
    {id: 'function', title: 'Function', tip: 'The one that holds its code', key: s => s.function},
    {id: 'pattern', title: 'Pattern', tip: 'Of its lanes\' addresses',
        key: s => s.gather && patternName(s.gather)},
    {id: 'lines', title: 'Lines', tip: 'Cache lines that one execution touches', isFigure: true,
        key: s => s.gather?.lines, cell: s => [fixed(s.gather?.lines ?? 0, 1)]},
    {id: 'advice', title: 'Advice', tip: 'The next step', key: s => s.gather?.advice},
];

export class SiteTable {
    #order = {id: 'share', isFalling: true};
    #drawnOrder = '';
    #pane = html('div', 'pane');
    #rest = html('p', 'hint rest');
    element = withAttributes(html('section', 'panel',
        heading('Sites', html('span', 'hint', 'Choose one to see its code',
            html('span', 'of-maps', ' and filter the maps'))),
        this.#pane, this.#rest), {id: 'sites'});

    /**
     * @param {TableColumn} column
     * @param {() => void} redraw
     */
    #head(column, redraw) {
        const {id, isFalling} = this.#order;
        const sort = button(`sort-${column.id}`, '', () => {
            this.#order = {id: column.id,
                isFalling: id === column.id ? !isFalling : Boolean(column.isFigure)};
            redraw();
        }, column.title);
        return withAttributes(html('th', `${column.id}-head ${column.isFigure ? 'figure' : ''}`, sort), {
            title: column.tip,
            'aria-sort': id !== column.id ? 'none' : isFalling ? 'descending' : 'ascending'});
    }

    /**
     * Sites with no value come last, whichever way the rest go.
     * @param {Site[]} sites
     * @param {TableColumn[]} columns
     */
    #sorted(sites, columns) {
        const {key} = columns.find(column => column.id === this.#order.id) ?? columns[1];
        const {compare} = new Intl.Collator('en', {numeric: true});
        return [...sites].sort((left, right) => {
            const a = key(left) ?? null, b = key(right) ?? null;
            if (a === null || b === null)
                return Number(a === null) - Number(b === null);
            const order = typeof a === 'number' ? a - Number(b) : compare(a, String(b));
            return this.#order.isFalling ? -order : order;
        });
    }

    /**
     * @param {Scene} scene
     * @param {Site|undefined} shown The one whose code is.
     * @param {(site: Site) => void} open
     * @param {() => void} redraw
     */
    draw(scene, shown, open, redraw) {
        const {recording: {sites}, chosen} = scene, costs = costColumns(scene);
        const has = (/** @type {TableColumn} */ column, /** @type {Site} */ site) =>
            (column.key(site) ?? null) !== null;
        const columns = [...costs.columns, ...PLACE_COLUMNS].filter(c => sites.some(s => has(c, s)));
        this.element.hidden = !sites.length;
        if (!sites.length)
            return;

        // Rows in a new order are read from the top.
        const sorted = this.#sorted(sites, columns), order = sorted.map(placeKey).join();
        const scrollTop = order === this.#drawnOrder ? this.#pane.scrollTop : 0;
        this.#drawnOrder = order;
        const rows = sorted.map(site => withAttributes(html('tr', '', ...columns.map(column =>
            html('td', `${column.id}-cell ${column.isFigure ? 'figure' : ''}`,
                ...!has(column, site) ? [] : column.cell?.(site) ?? [String(column.key(site))]))),
        {id: `site-${site.column}`, 'aria-selected': chosen.sites?.items.has(site.column) ?? false,
            'aria-current': site === shown,
            title: [site.function, site.image].filter(Boolean).join('  ')}));
        const first = sorted.findIndex(site => chosen.sites?.items.has(site.column));
        makeRowsActive(rows, first, index => open(sorted[index]));
        refill(this.#pane, withAttributes(html('table', '',
            html('thead', '', html('tr', '', ...columns.map(column => this.#head(column, redraw)))),
            html('tbody', '', ...rows)), {role: 'grid', 'aria-label': 'Sites'}));
        refill(this.#rest, costs.rest && html('span', '', costs.rest),
            sites.some(site => site.ambiguous) && html('span', '', '? The samples also fit another cause'));
        this.#pane.classList.remove('crowded');
        this.#pane.classList.toggle('crowded', this.#pane.scrollWidth > this.#pane.clientWidth);
        this.#pane.style.setProperty('--rows', String(rows.length));
        this.#pane.scrollTop = scrollTop;
        if (first >= 0)
            reveal(this.#pane, rows[first]);
    }
}
