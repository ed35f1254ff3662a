// A heatmap's panel: its legend, and what the pointer and the keys do on it.

import {heading, html, refill, withAttributes} from './dom.js';
import {paintMap} from './grid_paint.js';
import {DECADES, endOfScale} from './scale.js';

/** @import {Frame, HeatMap} from './grid_paint.js' */
/** @import {Scale} from './scale.js' */
/** @typedef {{row: number, column: number}} Place -1 is the margin, and stands for all. */

const LEAST_DRAG = 5;

export class Grid {
    /** @type {?{map: HeatMap, frame: Frame}} */
    #drawn = null;
    /** @type {Place} */
    #cursor = {row: 0, column: 0};
    /** @type {?Place} Where a range of the keyboard's began. */
    #anchor = null;
    /** @type {?PointerEvent} Where a drag began. */
    #press = null;
    #canvas = html('canvas', '');
    #outline = html('div', 'outline');
    #tip = withAttributes(html('div', 'tip'), {role: 'status'});
    #hint = html('span', 'hint');
    #legend = html('div', 'legend');
    #stage = html('div', 'stage', this.#canvas, this.#outline, this.#tip);

    /**
     * @param {string} id
     * @param {string} title
     */
    constructor(id, title) {
        this.element = withAttributes(html('section', 'panel map',
            heading(title, this.#hint), this.#stage, this.#legend), {id});
        const canvas = withAttributes(this.#canvas, {tabindex: 0, role: 'application',
            'aria-label': `${title}. Arrows move, Enter chooses, Shift and arrows choose a range.`});
        canvas.addEventListener('pointerdown', event => this.#startDrag(event));
        canvas.addEventListener('pointermove', event => this.#move(event));
        canvas.addEventListener('pointerup', event => this.#release(event));
        canvas.addEventListener('keydown', event => this.#key(event));
        canvas.addEventListener('focus', () => canvas.matches(':focus-visible') && this.#point());
        for (const type of ['pointerleave', 'pointercancel', 'blur'])
            canvas.addEventListener(type, () => this.#leave());
        window.addEventListener('scroll', () => this.#keepPointing());
    }

    /**
     * @param {HeatMap} map
     * @param {Scale} scale
     */
    draw(map, scale) {
        this.#drawn = {map, frame: paintMap(this.#canvas, map, scale, this.#stage.clientWidth)};
        this.#canvas.dataset.frame = JSON.stringify(this.#drawn.frame);
        this.#cursor = this.#within(this.#cursor.row, this.#cursor.column, -1);
        refill(this.#hint, map.hint);
        this.#drawLegend(map, scale);
        this.#keepPointing();
    }

    #keepPointing() {
        if (this.#stage.classList.contains('pointing'))
            this.#point();
    }

    /**
     * @param {HeatMap} map
     * @param {Scale} scale
     */
    #drawLegend(map, scale) {
        const ramp = html('span', 'ramp'), {top, largest} = endOfScale(map, scale);
        ramp.style.background = `linear-gradient(to right, ${scale.shades.join()})`;
        refill(this.#legend, html('span', 'swatch'), html('span', 'none', 'none'),
            html('span', '', scale.isLogarithmic ? `≤ ${map.word(largest / 10 ** DECADES)}` : '0'),
            ramp, html('b', '', top < largest && '≥ ', map.word(top)),
            top < largest && html('span', '', `(up to ${map.word(largest)})`),
            html('span', '', map.unit, scale.isLogarithmic && ', on a log scale'));
    }

    /**
     * @param {number} row
     * @param {number} column
     * @param {number} least
     * @returns {Place}
     */
    #within(row, column, least) {
        const map = this.#drawn?.map;
        return {row: Math.max(least, Math.min(row, (map?.rows.labels.length ?? 0) - 1)),
            column: Math.max(least, Math.min(column, (map?.columns.labels.length ?? 0) - 1))};
    }

    /**
     * @param {PointerEvent} event
     * @param {boolean} hasMargins Otherwise a place outside the cells is the nearest cell.
     * @returns {Place}
     */
    #placeOf(event, hasMargins) {
        const {frame} = /** @type {{frame: Frame}} */ (this.#drawn);
        const box = this.#canvas.getBoundingClientRect();
        const row = Math.floor((event.clientY - box.top - frame.top) / frame.cellHeight);
        const column = Math.floor((event.clientX - box.left - frame.left) / frame.cellWidth);
        const inside = this.#within(row, column, 0);
        return hasMargins ? {row: inside.row === row ? row : -1,
            column: inside.column === column ? column : -1} : inside;
    }

    /**
     * Outlines the cells from one place to another.
     * @param {Place} from
     * @param {Place} to
     */
    #frameCells(from, to) {
        const {frame} = /** @type {{frame: Frame}} */ (this.#drawn);
        const left = frame.left + Math.max(Math.min(from.column, to.column), 0) * frame.cellWidth;
        const top = frame.top + Math.max(Math.min(from.row, to.row), 0) * frame.cellHeight;
        const width = to.column < 0 ? frame.width
            : (Math.abs(to.column - from.column) + 1) * frame.cellWidth;
        const height = to.row < 0 ? frame.height : (Math.abs(to.row - from.row) + 1) * frame.cellHeight;
        Object.assign(this.#outline.style,
            {left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px`});
        return {left, top, width, height};
    }

    /** Shows the cursor's cell, and its figures. */
    #point() {
        const {row, column} = this.#cursor;
        const lines = row < 0 && column < 0 ? [] : this.#drawn?.map.describe(row, column) ?? [];
        if (!this.#stage.classList.toggle('pointing', lines.length > 0))
            return;
        const cell = this.#frameCells(this.#cursor, this.#cursor), tip = this.#tip;
        const stage = this.#stage.getBoundingClientRect();
        refill(tip, ...lines.map((line, i) => html(i ? 'div' : 'b', '', line)));
        const right = stage.left + cell.left + cell.width + 12;
        const left = right + tip.offsetWidth < document.documentElement.clientWidth ? right
            : stage.left + cell.left - tip.offsetWidth - 12;
        const top = Math.min(stage.top + cell.top + (row < 0 ? 0 : cell.height + 8),
            innerHeight - tip.offsetHeight - 4);
        Object.assign(tip.style, {left: `${Math.max(left, 4)}px`, top: `${top}px`});
    }

    #leave() {
        this.#press = null;
        this.#stage.classList.remove('pointing');
    }

    /**
     * A drag takes whole columns or whole rows, whichever way it has gone further.
     * @param {PointerEvent} event
     * @returns {?[Place, Place]}
     */
    #dragged(event) {
        if (!this.#press)
            return null;
        const across = Math.abs(event.clientX - this.#press.clientX);
        const down = Math.abs(event.clientY - this.#press.clientY);
        const whole = across >= down ? {row: -1} : {column: -1};
        return Math.max(across, down) < LEAST_DRAG ? null
            : [{...this.#placeOf(this.#press, false), ...whole},
                {...this.#placeOf(event, false), ...whole}];
    }

    /** @param {PointerEvent} event */
    #startDrag(event) {
        if (event.button !== 0)
            return;
        this.#press = event;
        this.#canvas.setPointerCapture(event.pointerId);
    }

    /** @param {PointerEvent} event */
    #move(event) {
        const drag = this.#dragged(event);
        this.#cursor = drag?.[1] ?? this.#placeOf(event, true);
        this.#point();
        if (drag)
            this.#frameCells(...drag);
    }

    /**
     * @param {Place} from
     * @param {Place} to
     */
    #choose(from, to) {
        const {map} = /** @type {{map: HeatMap}} */ (this.#drawn);
        if (to.row >= 0 && to.column >= 0)
            map.click(to.row, to.column);
        else if (to.row >= 0)
            map.rows.choose(Math.min(from.row, to.row), Math.max(from.row, to.row));
        else if (to.column >= 0)
            map.columns.choose(Math.min(from.column, to.column), Math.max(from.column, to.column));
    }

    /** @param {PointerEvent} event */
    #release(event) {
        if (!this.#press)
            return;
        const place = this.#placeOf(this.#press, true);
        const [from, to] = this.#dragged(event) ?? [place, place];
        this.#press = this.#anchor = null;
        this.#choose(from, to);
    }

    /** @param {KeyboardEvent} event */
    #key(event) {
        const move = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1],
            PageUp: [-10, 0], PageDown: [10, 0], Home: [0, -Infinity], End: [0, Infinity]}[event.key];
        const here = this.#within(this.#cursor.row, this.#cursor.column, 0);
        if (event.altKey || event.metaKey || (!move && event.key !== 'Enter' && event.key !== ' '))
            return;
        event.preventDefault();
        this.#anchor = move && event.shiftKey ? this.#anchor ?? here : null;
        this.#cursor = move ? this.#within(here.row + move[0], here.column + move[1], 0) : here;
        const whole = move?.[0] ? {column: -1} : {row: -1};
        if (!move)
            this.#choose(here, here);
        else if (this.#anchor && (here.row !== this.#cursor.row || here.column !== this.#cursor.column))
            this.#choose({...this.#anchor, ...whole}, {...this.#cursor, ...whole});
        this.#point();
        this.#outline.scrollIntoView({block: 'nearest'});
    }
}
