// Where a heatmap's scale ends, and which of its shades a value gets.

/** @import {HeatMap} from './grid_paint.js' */
/** @typedef {{shades: string[], isLogarithmic: boolean}} Scale */

export const DECADES = 3;
const FEWEST_FOR_OUTLIERS = 20, ROWS_PER_OUTLIER = 50, OUTLIER_RATIO = 4;

/**
 * The largest cell of each row that has any, falling.
 * @param {HeatMap} map
 */
function rowPeaks({values, rows, columns}) {
    const count = columns.labels.length, scaled = count - Number(Boolean(columns.hasRest));
    return rows.labels.map((_, row) => values.subarray(row * count, row * count + scaled)
        .reduce((peak, value) => value > peak ? value : peak, 0))
        .filter(peak => peak > 0).sort((a, b) => b - a);
}

/**
 * A main thread that sets up for hundreds of others would leave them all one colour. So the scale
 * stops short of a few rows that tower over the rest, where the bars of the totals still show them.
 * @param {HeatMap} map
 * @param {Scale} scale
 */
export function endOfScale(map, scale) {
    const peaks = rowPeaks(map), [largest = 0] = peaks;
    const usual = peaks[Math.ceil(peaks.length / ROWS_PER_OUTLIER)];
    const stopsShort = map.rows.totals && !scale.isLogarithmic &&
        peaks.length >= FEWEST_FOR_OUTLIERS && largest > OUTLIER_RATIO * usual;
    return {largest, top: stopsShort ? 1.5 * usual : largest};
}

/**
 * @param {Scale} scale
 * @param {number} part Of the scale's top.
 */
export function shadeIndex(scale, part) {
    const level = scale.isLogarithmic ? 1 + Math.log10(part) / DECADES : part;
    return Math.round(Math.max(0, Math.min(level, 1)) * (scale.shades.length - 1));
}
