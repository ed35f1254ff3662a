// Holds the page's state, and redraws the views when it changes.

import {chipMap} from './chip_map.js';
import {drawCode} from './code_view.js';
import {loadRecording, loadTables, placeKey} from './data.js';
import {html, refill, withAttributes} from './dom.js';
import {drawFindings} from './findings.js';
import {Grid} from './grid.js';
import {addUp} from './selection.js';
import {SiteTable} from './site_table.js';
import {chooseSites, siteMap, threadRows, timeMap} from './thread_maps.js';
import {drawToolbar} from './toolbar.js';
import {binStart, threadName} from './wording.js';

/** @import {Recording, Site, Tables} from './data.js' */
/** @import {Choice, Chosen, Dimension, Scene} from './selection.js' */

/**
 * What each row of a dimension is, in terms that hold for every event.
 * @param {Recording} recording
 * @returns {Record<Dimension, string[]>}
 */
function identities(recording) {
    const {tables, sites} = recording;
    return {
        members: tables.members.rows.map((_, i) => String(i)),
        cpus: tables.cpus.rows.map((_, i) => String(i)),
        threads: tables.threads.rows.map((_, i) => threadName(recording, i)),
        bins: Array.from({length: tables.cube.bins},
            (_, i) => `${binStart(recording, i)} ${binStart(recording, i + 1)}`),
        sites: sites.map(placeKey),
    };
}

/**
 * The choices that mean the same for another event.
 * @param {Chosen} chosen
 * @param {Recording} from
 * @param {Recording} to
 * @returns {Chosen}
 */
function carryOver(chosen, from, to) {
    const before = identities(from), after = identities(to);
    const entries = /** @type {[Dimension, Choice][]} */ (Object.entries(chosen));
    return Object.fromEntries(entries.flatMap(([dimension, {label, items}]) => {
        const rows = new Map(after[dimension].map((identity, row) => [identity, row]));
        const same = [...items].map(item => rows.get(before[dimension][item]) ?? -1);
        const isNumbered = dimension === 'sites' && items.size > 1;
        return same.includes(-1) || isNumbered ? [] : [[dimension, {label, items: new Set(same)}]];
    }));
}

/**
 * The top site; but the costliest gather comes before one with no source, such as a runtime's.
 * @param {Site[]} sites
 * @returns {Site|undefined}
 */
function firstShown(sites) {
    return (sites[0]?.line ? undefined : sites.find(site => site.gather && site.attributed)) ?? sites[0];
}

class Page {
    #toolbar = withAttributes(html('nav', ''), {id: 'toolbar'});
    #findings = withAttributes(html('div', ''), {id: 'findings'});
    #chip = new Grid('chip', 'The chip');
    #time = new Grid('time', 'Threads over time');
    #site = new Grid('site', 'Threads by site');
    #table = new SiteTable();
    #code = withAttributes(html('section', 'panel'), {id: 'code', tabindex: -1});
    #maps = withAttributes(html('div', '', this.#chip.element, this.#time.element,
        this.#site.element), {id: 'maps'});
    #darkness = matchMedia('(prefers-color-scheme: dark)');
    #isDark = this.#darkness.matches;
    #isLogarithmic = false;
    /** @type {Chosen} */
    #chosen = {};
    /** @type {Site|undefined} The one whose code is shown. */
    #shown;
    #all;
    #recording;

    /**
     * @param {Tables[]} all
     * @param {Recording} recording
     */
    constructor(all, recording) {
        this.#all = all;
        this.#recording = recording;
        refill(/** @type {HTMLElement} */ (document.getElementById('plain')),
            html('h1', '', html('span', 'brand', 'micprof'), recording.facts.headings[0]),
            this.#toolbar,
            html('main', '', this.#findings, this.#maps, this.#table.element, this.#code),
        ).id = 'page';
        this.#darkness.addEventListener('change', ({matches}) => this.#setDark(matches));
        document.addEventListener('keydown', ({key}) => key === 'Escape' && this.#clear());
        window.addEventListener('resize', () => this.#draw());
        this.#open(recording);
    }

    /** @param {Recording} recording */
    #open(recording) {
        this.#chosen = carryOver(this.#chosen, this.#recording, recording);
        this.#recording = recording;
        this.#shown = undefined;
        drawFindings(this.#findings, recording, site => {
            delete this.#chosen.sites;
            this.#goToCode(site);
            this.#code.focus({preventScroll: true});
        }, (...choice) => this.#scene().choose(...choice));
        this.#draw();
    }

    /** @param {Site|undefined} site */
    #showCode(site) {
        if (!site || site !== this.#shown)
            drawCode(this.#code, this.#recording, site);
        this.#shown = site;
    }

    /** @param {Site} site */
    #goToCode(site) {
        this.#showCode(site);
        if (site.attributed)
            chooseSites(this.#scene(), site.column, site.column);
        else
            this.#scene().choose('sites', '', []); // it would leave the maps empty
        this.#code.scrollIntoView({block: 'nearest'});
    }

    /** @param {boolean} isDark */
    #setDark(isDark) {
        this.#isDark = isDark;
        this.#draw();
    }

    #clear() {
        this.#chosen = {};
        this.#draw();
    }

    /** @returns {Scene} */
    #scene() {
        const recording = this.#recording, chosen = this.#chosen;
        return {recording, chosen, sums: addUp(recording, chosen), choose: (dimension, label, items) => {
            const old = chosen[dimension]?.items;
            if (!items.length || (old?.size === items.length && items.every(item => old.has(item))))
                delete chosen[dimension];
            else
                chosen[dimension] = {label, items: new Set(items)};

            // One rank's threads and cores are not another's.
            if (dimension === 'members') {
                delete chosen.threads;
                delete chosen.cpus;
            }
            this.#draw();
        }};
    }

    /** @param {Scene} scene */
    #drawControls(scene) {
        drawToolbar(this.#toolbar, scene, {
            events: this.#all.map(tables => tables.sites.event),
            event: this.#all.indexOf(this.#recording.tables),
            showEvent: async event => this.#open(await loadRecording(this.#all, event)),
            clear: () => this.#clear(),
            switches: [
                {id: 'log', label: 'Log scale', isOn: this.#isLogarithmic, flip: () => {
                    this.#isLogarithmic = !this.#isLogarithmic;
                    this.#draw();
                }},
                {id: 'dark', label: 'Dark', isOn: this.#isDark, flip: () => this.#setDark(!this.#isDark)},
            ],
        });
    }

    /** @param {Scene} scene */
    #drawMaps(scene) {
        // The hot end is the one that stands out from the background.
        const shades = (document.body.dataset.shades ?? '').split(' ');
        const scale = {shades: this.#isDark ? shades.reverse() : shades,
            isLogarithmic: this.#isLogarithmic};
        const rows = threadRows(scene);
        const maps = new Map([[this.#chip, chipMap(scene)], [this.#time, timeMap(scene, rows)],
            [this.#site, siteMap(scene, rows)]]);
        maps.forEach((map, grid) => grid.element.hidden = !map);
        this.#maps.hidden = ![...maps.values()].some(Boolean);
        document.body.classList.toggle('without-maps', this.#maps.hidden);
        maps.forEach((map, grid) => map && grid.draw(map, scale));
    }

    #draw() {
        const focused = document.activeElement?.id, scene = this.#scene();
        const [column] = this.#chosen.sites?.items ?? [], {sites} = this.#recording;
        document.documentElement.dataset.theme = this.#isDark ? 'dark' : 'light';
        this.#drawControls(scene);
        this.#drawMaps(scene);
        this.#showCode(sites[column] ?? this.#shown ?? firstShown(sites));
        this.#table.draw(scene, this.#shown, site => this.#goToCode(site), () => this.#draw());
        if (focused)
            document.getElementById(focused)?.focus({preventScroll: true});
    }
}

const allTables = await loadTables();
new Page(allTables, await loadRecording(allTables, Number(document.body.dataset.first)));
