// What stays in view: the event, the source of its figures, and what is chosen.

import {button, html, refill, withAttributes} from './dom.js';
import {amountOfNoun, percent, wholeName} from './wording.js';

/** @import {Facts} from './data.js' */
/** @import {Choice, Dimension, Scene} from './selection.js' */

/**
 * @typedef {object} Controls
 * @property {string[]} events
 * @property {number} event
 * @property {(event: number) => void} showEvent
 * @property {() => void} clear
 * @property {{id: string, label: string, isOn: boolean, flip: () => void}[]} switches
 */

/**
 * @param {string} id
 * @param {string[]} options
 * @param {number} current
 * @param {(index: number) => void} action
 */
function menu(id, options, current, action) {
    const select = html('select', '', ...options.map(option => html('option', '', option)));
    select.selectedIndex = current;
    select.addEventListener('change', () => action(select.selectedIndex));
    return withAttributes(select, {id, 'aria-label': id});
}

/** @param {Scene} scene */
function rankMenu({recording, chosen, choose}) {
    const names = recording.tables.members.rows.map(member => member.name);
    const [current = -1] = chosen.members?.items ?? [];
    const all = `All ${names.length} ${names[0].startsWith('rank ') ? 'ranks' : 'inputs'}`;
    return names.length > 1 && menu('rank', [all, ...names], current + 1,
        index => choose('members', names[index - 1], index ? [index - 1] : []));
}

/** @param {Facts} facts */
function sourceBadge({source, source_phrase: phrase, unit}) {
    const isAlsoImported = source === 'import' && phrase !== 'imported';
    return html('span', `badge ${source}`, 'Source: ', html('b', '', phrase,
        unit === 'ns' && ' (time, not misses)', isAlsoImported && ', imported'));
}

/**
 * @param {Scene} scene
 * @param {() => void} clear
 */
function choices({recording: {facts}, chosen, sums, choose}, clear) {
    const entries = /** @type {[Dimension, Choice][]} */ (Object.entries(chosen));
    const chips = entries.map(([dimension, {label}]) => withAttributes(
        button(`drop-${dimension}`, 'chip', () => choose(dimension, '', []), label),
        {title: 'Drop this filter'}));

    // The threads of a core all read its count, so their sum is no amount.
    const sum = facts.is_core_level ? '' : `${amountOfNoun(facts, sums.total)}, `;
    return withAttributes(html('div', 'choices', ...!chips.length ? [] : [...chips,
        html('span', 'selected', `${sum}${percent(sums.total / facts.total)} of the ${wholeName(facts)}`),
        button('clear', '', clear, 'Clear (Esc)')]), {'aria-live': 'polite'});
}

/**
 * @param {HTMLElement} element
 * @param {Scene} scene
 * @param {Controls} controls
 */
export function drawToolbar(element, scene, {events, event, showEvent, clear, switches}) {
    const {facts} = scene.recording;
    refill(element,
        events.length > 1 ? menu('event', events, event, showEvent) : html('b', 'event', facts.event),
        sourceBadge(facts), rankMenu(scene), choices(scene, clear),
        ...switches.map(({id, label, isOn, flip}) =>
            withAttributes(button(id, 'switch', flip, label), {'aria-pressed': isOn})));
}
