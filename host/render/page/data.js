// Unpacks what html.c wrote: the host's tables, and the cells that it attributed.

/**
 * @template Row
 * @typedef {{rows: Row[]}} Table
 */

/**
 * @typedef {object} Facts Those of `micprof report --format json`, and a few for the wording.
 * @property {string} event
 * @property {'pmu'|'timer'|'software'|'model'|'import'} source
 * @property {string} source_phrase
 * @property {'ns'|'events'} unit
 * @property {string} noun
 * @property {boolean} is_core_level
 * @property {boolean} is_filtered By the command line.
 * @property {number} total
 * @property {?number} period
 * @property {?number} seconds
 * @property {number} from_ns
 * @property {number} until_ns
 * @property {string[]} headings
 * @property {string[]} findings
 * @property {string[]} warnings
 *
 * @typedef {'gather'|'scatter'|'prefetch'|'load'|'store'|'other'|'unresolved'} Kind
 * @typedef {Record<`${Kind}_share`, ?number>} Split
 * @typedef {{image: ?string, address: ?string, function: ?string, file: ?string, line: ?number,
 *     kind: Kind, raw: number, attributed: number}} Cost
 * @typedef {Cost & {share: number, low: number, high: number, ambiguous: boolean}} SiteRow
 * @typedef {{name: string, summary: ?string, explanation: string, first: number, end: number,
 *     is_cut: boolean}} Note
 * @typedef {Cost & {pattern: string, pattern_from: ?string, stride: ?number, lines: ?number,
 *     lanes: number, advice: ?string, next_step: ?string, reason: ?string}} Gather
 * @typedef {Cost & {instruction: string, site: string, loop_depth: number}} Instruction
 * @typedef {{from: number, to: number, events: number}} Flow
 * @typedef {{file: string, line: number, text: string, is_newer: boolean}} SourceLine
 * @typedef {{name: string, host: number}} Member
 * @typedef {{member: number, tid: ?number, name: ?string, with_agent?: boolean}} Thread
 * @typedef {{host: number, host_name: ?string, core: number, thread: number, cpu: number,
 *     with_agent?: boolean}} Cpu
 * @typedef {{thread: number, cpu: ?number}} Seat
 * @typedef {{cells: number, bins: number, columns: number, bin_ns: number, quantum: number}} Shape
 *
 * @typedef {object} Tables
 * @property {Shape} cube
 * @property {Table<SiteRow> & Facts & Split} sites
 * @property {Table<Note>} notes
 * @property {Table<Gather>} gathers
 * @property {Table<Instruction>} listing
 * @property {Table<Flow>} flows
 * @property {Table<SourceLine>} source
 * @property {Table<Member>} members
 * @property {Table<Thread>} threads
 * @property {Table<Cpu>} cpus
 * @property {Table<Seat>} seats
 *
 * @typedef {object} Cells Those of a seat lie together, from its start to the next seat's.
 * @property {Uint32Array} starts
 * @property {Uint8Array} bins
 * @property {Uint8Array} columns
 * @property {Float64Array} events
 *
 * @typedef {SiteRow & Note & {column: number, title: string, gather?: Gather}} Site
 * @typedef {{tables: Tables, facts: Facts & Split, sites: Site[], cells: Cells}} Recording
 */

/** @param {Element} element */
function unpack(element) {
    const text = atob(element.textContent ?? '');
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++)
        bytes[i] = text.charCodeAt(i);
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate')));
}

/**
 * @param {Uint8Array} bytes LEB128
 * @param {number} count
 */
function readNumbers(bytes, count) {
    const numbers = new Float64Array(count);
    for (let i = 0, at = 0; i < count; i++) {
        let value = 0, scale = 1;
        for (; bytes[at] >= 128; scale *= 128)
            value += (bytes[at++] - 128) * scale;
        numbers[i] = value + bytes[at++] * scale;
    }
    return numbers;
}

/**
 * @param {Uint8Array} bytes
 * @param {Shape} shape
 * @param {number} seatCount
 * @returns {Cells}
 */
function readCells(bytes, shape, seatCount) {
    const count = shape.cells, width = shape.columns, perSeat = shape.bins * width;
    const numbers = readNumbers(bytes, 2 * count);
    const starts = new Uint32Array(seatCount + 1).fill(count);
    const bins = new Uint8Array(count), columns = new Uint8Array(count);
    const events = numbers.subarray(count);
    starts[0] = 0;
    for (let i = 0, seat = 0, within = 0; i < count; i++) {
        for (within += numbers[i]; within >= perSeat; within -= perSeat)
            starts[++seat] = i;
        bins[i] = within / width;
        columns[i] = within - bins[i] * width;
        events[i] *= shape.quantum;
    }
    return {starts, bins, columns, events};
}

/** @param {Cost} row */
export function placeKey(row) {
    return `${row.address} ${row.kind} ${row.function} ${row.image}`;
}

/**
 * "gather at spmv.c:367", with its address where a line has several such sites.
 * @param {Tables} tables
 * @param {number} column
 */
function titleOf({sites, notes}, column) {
    const {kind, address, line} = sites.rows[column], {name} = notes.rows[column];
    const alike = sites.rows.filter((site, i) => site.kind === kind && notes.rows[i].name === name);
    const title = `${kind === 'other' ? 'instruction' : kind} at ${name}`;
    return line && address && alike.length > 1 ? `${title} (${address})` : title;
}

/** @returns {Promise<Tables[]>} One for each event. */
export function loadTables() {
    return Promise.all([...document.querySelectorAll('script.tables')].map(e => unpack(e).json()));
}

/**
 * @param {Tables[]} all
 * @param {number} event
 * @returns {Promise<Recording>}
 */
export async function loadRecording(all, event) {
    const tables = all[event];
    const bytes = await unpack(document.querySelectorAll('script.cells')[event]).arrayBuffer();
    const gathers = new Map(tables.gathers.rows.map(row => [placeKey(row), row]));
    return {
        tables,
        facts: tables.sites,
        sites: tables.sites.rows.map((row, column) => ({...row, ...tables.notes.rows[column], column,
            title: titleOf(tables, column), gather: gathers.get(placeKey(row))})),
        cells: readCells(new Uint8Array(bytes), tables.cube, tables.seats.rows.length),
    };
}
