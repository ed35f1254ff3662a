// Paints a heatmap, with its axes and the bars of its totals.

import {printable} from './dom.js';
import {endOfScale, shadeIndex} from './scale.js';

/** @import {Scale} from './scale.js' */

/**
 * @typedef {{label: string, first: number, count: number}} Band
 *
 * @typedef {object} Axis
 * @property {string} title
 * @property {string[]} labels
 * @property {number} size The most pixels for each.
 * @property {(index: number) => boolean} isChosen
 * @property {(first: number, last: number) => void} choose
 * @property {ArrayLike<number>} [totals]
 * @property {string[]} [longLabels] For when there is room.
 * @property {Band[]} [bands] Of rows, which are set apart and labelled in place of those.
 * @property {boolean} [labelsStarts] A label names where its cell starts, as a time does.
 * @property {boolean} [hasRest] The last sums many others, so it does not set the scale.
 *
 * @typedef {object} HeatMap An index of -1 stands for all the rows, or all the columns.
 * @property {Axis} rows
 * @property {Axis} columns
 * @property {Float64Array} values Row after row; NaN where there is no cell.
 * @property {string} hint
 * @property {string} unit
 * @property {(value: number) => string} word
 * @property {(row: number, column: number) => string[]} describe
 * @property {(row: number, column: number) => void} click
 * @property {(row: number, column: number) => boolean} [isChosen]
 * @property {[number, number][]} [stars]
 *
 * @typedef {{left: number, top: number, cellWidth: number, cellHeight: number, width: number,
 *     height: number}} Frame Where the cells are.
 * @typedef {{context: CanvasRenderingContext2D, map: HeatMap, frame: Frame,
 *     colour: (name: string) => string}} Painter
 */

const TOTALS_SIZE = 34, AXIS_HEIGHT = 34, LONGEST_LABEL = 110, GAP = 4;
const TALLEST_MAP = 490, REST_OF_SCREEN = 460; // the top bar, the chip, and a map's own margins
const AXIS_FONT = '11px system-ui, sans-serif';

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string[]} labels
 */
function widestOf(context, labels) {
    const longest = labels.reduce((a, b) => b.length > a.length ? b : a, '');
    return context.measureText(longest).width;
}

/**
 * Every 1st, 2nd, 5th, 10th, 20th...
 * @param {number} cellSize
 * @param {number} labelSize
 */
function labelStep(cellSize, labelSize) {
    let step = 1;
    for (let i = 0; step * cellSize < labelSize; i++)
        step *= i % 3 === 1 ? 2.5 : 2;
    return step;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {HeatMap} map
 * @param {number} room
 * @returns {Frame}
 */
function layOut(context, {rows, columns}, room) {
    const labels = rows.bands?.map(band => band.label) ?? rows.labels;
    const left = Math.ceil(Math.min(widestOf(context, labels), LONGEST_LABEL)) + 22;
    const across = room - left - (rows.totals ? TOTALS_SIZE : 0) - GAP;
    const cellWidth = Math.min(columns.size, Math.max(across, 1) / columns.labels.length);
    const down = Math.max(TALLEST_MAP / 2, Math.min(innerHeight - REST_OF_SCREEN, TALLEST_MAP));
    const fitting = down / rows.labels.length;
    const cellHeight = Math.max(1, Math.min(rows.size, fitting < 2 ? fitting : Math.floor(fitting)));
    return {left, top: columns.totals ? TOTALS_SIZE + GAP : 2, cellWidth, cellHeight,
        width: cellWidth * columns.labels.length,
        height: cellHeight * rows.labels.length};
}

/** @param {string} colour "#rrggbb" */
function channelsOf(colour) {
    return [1, 3, 5].map(at => parseInt(colour.slice(at, at + 2), 16));
}

/**
 * @param {HeatMap} map
 * @param {number} row
 * @param {number} column
 */
function isLit(map, row, column) {
    return map.isChosen?.(row, column) ?? (map.rows.isChosen(row) && map.columns.isChosen(column));
}

/**
 * One pixel for each cell, stretched: far quicker than a rectangle for each.
 * @param {Painter} painter
 * @param {Scale} scale
 */
function paintCells({context, map, frame, colour}, scale) {
    const {rows, columns, values} = map, {top} = endOfScale(map, scale);
    const image = new ImageData(columns.labels.length, rows.labels.length);
    const shades = scale.shades.map(channelsOf), empty = channelsOf(colour('empty'));
    for (let row = 0, i = 0; row < image.height; row++) {
        for (let column = 0; column < image.width; column++, i++) {
            const shade = values[i] > 0 ? shades[shadeIndex(scale, values[i] / (top || 1))] : empty;
            for (let channel = 0; channel < 3; channel++)
                image.data[4 * i + channel] = shade[channel];
            image.data[4 * i + 3] = Number.isNaN(values[i]) ? 0 : isLit(map, row, column) ? 255 : 64;
        }
    }
    const small = Object.assign(document.createElement('canvas'),
        {width: image.width, height: image.height});
    small.getContext('2d')?.putImageData(image, 0, 0);
    context.imageSmoothingEnabled = false;
    context.drawImage(small, frame.left, frame.top, frame.width, frame.height);
}

/** @param {Painter} painter */
function paintGaps({context, map, frame}) {
    for (const {first, count} of map.rows.bands ?? [])
        if (first && count * frame.cellHeight >= 6)
            context.clearRect(frame.left, Math.round(frame.top + first * frame.cellHeight) - 1,
                frame.width, frame.cellHeight < 8 ? 1 : 3);
    if (frame.cellHeight < 8 || frame.cellWidth < 8)
        return;
    for (let row = 1; row < map.rows.labels.length; row++)
        context.clearRect(frame.left, frame.top + row * frame.cellHeight, frame.width, 1);
    for (let column = 1; column < map.columns.labels.length; column++)
        context.clearRect(Math.round(frame.left + column * frame.cellWidth), frame.top, 1,
            frame.height);
}

/**
 * Cells with room show their figure.
 * @param {Painter} painter
 * @param {Scale} scale
 */
function paintFigures({context, map, frame, colour}, scale) {
    if (frame.cellHeight < 18 || frame.cellWidth < 64)
        return;
    const count = map.columns.labels.length, top = endOfScale(map, scale).top || 1;
    Object.assign(context, {font: AXIS_FONT, textAlign: 'center'});
    map.values.forEach((value, i) => {
        const row = Math.floor(i / count), column = i % count;
        if (!(value > 0))
            return;
        const [, green] = channelsOf(scale.shades[shadeIndex(scale, value / top)]);
        context.fillStyle = !isLit(map, row, column) ? colour('muted') : green < 100 ? '#fff' : '#000';
        context.fillText(map.word(value), frame.left + (column + 0.5) * frame.cellWidth,
            frame.top + (row + 0.5) * frame.cellHeight + 1, frame.cellWidth - 6);
    });
}

/** @param {Painter} painter */
function paintStars({context, map, frame, colour}) {
    Object.assign(context, {textAlign: 'center', font: 'bold 14px system-ui, sans-serif',
        fillStyle: colour('ink'), strokeStyle: colour('panel'), lineWidth: 3, lineJoin: 'round'});
    for (const [row, column] of frame.cellHeight < 8 ? [] : map.stars ?? []) {
        const x = frame.left + (column + 0.5) * frame.cellWidth;
        const y = frame.top + (row + 0.5) * frame.cellHeight + 4;
        context.strokeText('*', x, y);
        context.fillText('*', x, y);
    }
}

/**
 * @param {Painter} painter
 * @param {Axis} axis
 * @param {number} cellSize
 * @param {(start: number, thickness: number, length: number) => void} fill
 */
function paintTotals({context, colour}, axis, cellSize, fill) {
    const totals = Array.from(axis.totals ?? []);
    const largest = Math.max(0, ...axis.hasRest ? totals.slice(0, -1) : totals) || 1;
    const lit = colour('total'), dim = colour('rule');
    totals.forEach((total, i) => {
        const start = Math.round(i * cellSize), end = Math.round((i + 1) * cellSize);
        context.fillStyle = axis.isChosen(i) ? lit : dim;
        fill(start, end - start - Number(cellSize >= 8),
            Math.ceil(Math.min(total / largest, 1) * TOTALS_SIZE));
    });
}

/** @param {Painter} painter */
function paintAxes({context, map: {rows, columns}, frame, colour}) {
    const bottom = frame.top + frame.height;
    Object.assign(context, {font: AXIS_FONT, fillStyle: colour('muted'), textAlign: 'right'});
    const bands = rows.bands ?? rows.labels.map((label, first) => ({label, first, count: 1}));
    for (let i = 0; i < bands.length; i += labelStep(frame.height / bands.length, rows.bands ? 12 : 16))
        context.fillText(printable(bands[i].label), frame.left - 6,
            Math.max(frame.top + (bands[i].first + bands[i].count / 2) * frame.cellHeight, 6), LONGEST_LABEL);

    context.textAlign = 'center';
    const hasRoom = columns.longLabels && widestOf(context, columns.longLabels) + 8 < frame.cellWidth;
    const labels = (hasRoom && columns.longLabels) || columns.labels;
    const step = hasRoom ? 1 : labelStep(frame.cellWidth, widestOf(context, labels) + 10);
    labels.forEach((label, column) => {
        const x = frame.left + (column + (columns.labelsStarts ? 0 : 0.5)) * frame.cellWidth;
        const toRest = columns.hasRest ? labels.length - 1 - column : Infinity;
        if (toRest && (column % step || toRest < step))
            return;
        context.fillRect(Math.floor(x), bottom, 1, 3);
        context.fillText(printable(label), x, bottom + 12);
    });
    context.fillText(columns.title, frame.left + frame.width / 2, bottom + AXIS_HEIGHT - 7);
    context.rotate(-Math.PI / 2);
    context.fillText(rows.title, -Math.max(frame.top + frame.height / 2,
        context.measureText(rows.title).width / 2 + 1), 6);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {HeatMap} map
 * @param {Scale} scale
 * @param {number} room The width that it may take.
 * @returns {Frame}
 */
export function paintMap(canvas, map, scale, room) {
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    const style = getComputedStyle(canvas);
    context.font = AXIS_FONT;
    const frame = layOut(context, map, room);
    const height = Math.round(frame.top + frame.height) + AXIS_HEIGHT;
    canvas.width = Math.round(room * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    canvas.style.height = `${height}px`;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.textBaseline = 'middle';

    /** @type {Painter} */
    const painter = {context, map, frame, colour: name => style.getPropertyValue(`--${name}`).trim()};
    paintCells(painter, scale);
    paintGaps(painter);
    paintFigures(painter, scale);
    paintStars(painter);
    paintTotals(painter, map.rows, frame.cellHeight, (start, thickness, length) =>
        context.fillRect(frame.left + frame.width + GAP, frame.top + start, length, thickness));
    paintTotals(painter, map.columns, frame.cellWidth, (start, thickness, length) =>
        context.fillRect(frame.left + start, frame.top - GAP - length, thickness, length));
    paintAxes(painter);
    return frame;
}
