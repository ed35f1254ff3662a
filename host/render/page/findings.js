// The answer, in the host's sentences. They are about the whole run, whatever is chosen.

import {bar, button, heading, html, refill, sentence, withAttributes} from './dom.js';
import {fixed, patternName, percent, threadName, wholeName} from './wording.js';

/** @import {Gather, Kind, Recording, Site} from './data.js' */
/** @import {Scene} from './selection.js' */

/** @type {Kind[]} */
const KINDS = ['gather', 'scatter', 'prefetch', 'load', 'store', 'other', 'unresolved'];
const GATHERS_SHOWN = 3, LEAST_SHARE_SHOWN = 0.01;

/** @param {Kind} kind */
export function kindLabel(kind) {
    return html('span', 'kind', html('i', kind), kind);
}

/** @param {Recording} recording */
function splitByKind({facts}) {
    const parts = KINDS.map(kind => ({kind, share: facts[`${kind}_share`] ?? 0}))
        .filter(part => part.share > 0);
    return parts.length > 0 && html('figure', 'split',
        withAttributes(html('div', 'stack', ...parts.map(part => bar(part.kind, part.share))),
            {role: 'img', 'aria-label': `The ${facts.noun} by kind of cause`}),
        html('figcaption', '', ...parts.map(
            part => html('span', '', kindLabel(part.kind), ` ${percent(part.share)}`))));
}

/**
 * A box for each lane; as many are filled as there are cache lines in one execution.
 * @param {Gather} gather
 */
export function laneFigure(gather) {
    const {lines, lanes, pattern_from: origin} = gather;
    if (lines === null)
        return null;
    const boxes = Array.from({length: lanes},
        (_, lane) => html('span', '', bar('gather', Math.min(lines - lane, 1))));
    const from = {model: 'in the model', binary: 'from the binary'}[origin ?? ''] ?? 'sampled';
    return html('p', 'lanes', html('span', 'boxes', ...boxes),
        html('span', '', html('b', '', patternName(gather)),
            `: ${fixed(lines, 1)} cache lines an execution, with ${lanes} lanes (${from})`));
}

/** @param {Gather} gather */
export function adviceOf(gather) {
    return html('dl', 'advice',
        html('dt', '', 'Why'), html('dd', '', ...sentence(gather.reason ?? '')),
        html('dt', '', 'Next'), html('dd', 'step', ...sentence(gather.next_step ?? '')));
}

/**
 * @param {Recording} recording
 * @param {Site} site
 * @param {Gather} gather
 * @param {Gather|undefined} above
 * @param {(site: Site) => void} open
 */
function gatherCard({tables}, site, gather, above, open) {
    const quote = tables.source.rows.find(row => row.file === site.file && row.line === site.line);
    return html('article', 'card',
        button(`card-${site.column}`, 'title', () => open(site),
            html('b', 'share', percent(site.share)),
            html('span', 'place', site.title), html('span', 'hint', 'code ›')),
        quote && html('code', 'quote', quote.text.trim(),
            quote.is_newer && '  (file is newer than the capture)'),
        laneFigure(gather),
        gather.next_step === above?.next_step ? html('p', 'hint', 'Next: as above.')
            : adviceOf(gather));
}

/**
 * A thread or rank that a finding names is one thin row of many, so its name chooses it.
 * @param {Recording} recording
 * @param {string[]} texts
 * @param {Scene['choose']} choose
 */
function linkedItems(recording, texts, choose) {
    const {threads, members} = recording.tables;
    return texts.map((text, item) => {
        const parts = text.split(/\b((?:thread|rank) \d+)\b/);
        const member = members.rows.findIndex(({name}) => members.rows.length === 1 || parts.includes(name));
        return html('li', '', ...parts.flatMap((part, i) => {
            const id = `link-${item}-${i}`, rank = members.rows.findIndex(({name}) => name === part);
            const thread = threads.rows.findIndex(
                row => row.member === member && `thread ${row.tid}` === part);
            if (thread >= 0)
                return button(id, 'link',
                    () => choose('threads', `thread ${threadName(recording, thread)}`, [thread]), part);
            return rank >= 0 ? button(id, 'link', () => choose('members', part, [rank]), part)
                : sentence(part);
        }));
    });
}

/**
 * @param {HTMLElement} element
 * @param {Recording} recording
 * @param {(site: Site) => void} open
 * @param {Scene['choose']} choose
 */
export function drawFindings(element, recording, open, choose) {
    const {facts, sites} = recording;
    const top = sites.flatMap(site => site.gather && site.attributed ? {site, gather: site.gather} : [])
        .filter(({site}, i) => i < GATHERS_SHOWN && (!i || site.share >= LEAST_SHARE_SHOWN));
    refill(element,
        facts.warnings.length > 0 && html('section', 'panel warnings', heading('Warnings'),
            html('ul', '', ...facts.warnings.map(text => html('li', '', ...sentence(text))))),
        facts.findings.length > 0 && html('section', 'panel',
            heading('Findings', html('span', 'hint', `Of the ${wholeName(facts)}`)),
            splitByKind(recording),
            html('ul', 'sentences', ...linkedItems(recording, facts.findings, choose))),
        top.length > 0 && html('section', 'panel', heading('Costliest gathers'), ...top.map(
            ({site, gather}, i) => gatherCard(recording, site, gather, top[i - 1]?.gather, open))),
        html('section', 'panel origin', heading('Where the figures come from'),
            html('ul', '', ...facts.headings.slice(1)
                .filter(text => !text.startsWith('Also sampled')).map(text => html('li', '', text)))));
}
