// Works the report of card_run, and compares what it shows with the command line's answers.
const assert = require('node:assert/strict');
const {open, clickCell, hoverCell, dragCells} = require('./browser.cjs');
const {micprof, numberIn, assertNear, texts, runAll} = require('./checks.cjs');

const whole = micprof('report');
const sites = whole.rows.filter(row => row.attributed || row.raw || row.ambiguous);
let page;

const chips = () => texts(page, '.chip');
const rowCount = map => page.$eval(`#${map} canvas`, canvas => {
    const {height, cellHeight} = JSON.parse(canvas.dataset.frame);
    return Math.round(height / cellHeight);
});

/** The colour and opacity at the middle of a cell. */
const pixel = (map, row, column) => page.$eval(`#${map} canvas`, (canvas, cell) => {
    const {left, top, cellWidth, cellHeight} = JSON.parse(canvas.dataset.frame);
    return [...canvas.getContext('2d').getImageData(left + (cell.column + 0.5) * cellWidth,
        top + (cell.row + 0.5) * cellHeight, 1, 1).data];
}, {row, column});

async function assertSitesAre(filters) {
    const part = micprof(`report ${filters}`);
    const shown = new Map((await page.$$eval('tbody tr', rows => rows.map(
        row => [row.id, row.querySelector('.attributed-cell').textContent]))));
    for (const [i, site] of sites.entries()) {
        const own = part.rows.find(row => row.address === site.address && row.kind === site.kind);
        assertNear(numberIn(shown.get(`site-${i}`)), own?.attributed ?? 0);
    }
    assertNear(numberIn(await page.innerText('.selected')), part.total);
}

async function press(...keys) {
    for (const key of keys)
        await page.keyboard.press(key);
}

const steps = {
    async 'it opens on the findings'() {
        const shown = await page.innerText('#findings'), [gather] = micprof('gathers').rows;
        for (const text of [...whole.findings.filter(t => !t.startsWith('For ')), whole.headings[1],
            gather.next_step, gather.reason, 'statement(367);', 'strided 4096 B: 8.0 cache lines'])
            assert.ok(shown.includes(text), text);
        assert.match(shown, /can be promoted code reads[^]*imbalanced/);
        assert.equal(await page.innerText('.badge'), 'Source: PMU');
        assert.deepEqual((await texts(page, '.attributed-cell')).map(numberIn),
            sites.map(row => row.attributed));
        assert.deepEqual((await texts(page, '.raw-cell')).map(numberIn), sites.map(row => row.raw));
    },

    async 'each map has a scale, and values on hover'() {
        assert.deepEqual(await Promise.all(['chip', 'time', 'site'].map(rowCount)), [4, 244, 244]);
        assert.match(await page.textContent('#chip .legend'), /204,000fills for each hardware thread/);
        assert.match(await page.textContent('#time .legend'), /fills for each thread and 10.0 ms/);
        assert.match(await hoverCell(page, 'chip', 2, 59),
            /^203,000 fills.*\ncore 59, hardware thread 2 \(CPU 239\)\nRan thread 1239$/);
        assert.match(await hoverCell(page, 'chip', 0, 60), /agent kept to this core/);
        assertNear(numberIn(await hoverCell(page, 'chip', -1, 7)), micprof('report --by core').rows[7].raw);
        assertNear(numberIn(await hoverCell(page, 'time', 100, 30)),
            micprof('report --tid 1100 --time 0.3,0.31').total);
        assertNear(numberIn(await hoverCell(page, 'time', 100, -1)), micprof('report --tid 1100').total);
        assertNear(numberIn(await hoverCell(page, 'site', 100, 0)),
            micprof('report --tid 1100').rows[0].attributed);
        await page.mouse.move(5, 5);
        assert.equal(await page.locator('.tip:visible').count(), 0);
    },

    async 'a core filters the rest, and a second click drops it'() {
        await clickCell(page, 'chip', 1, 10);
        assert.deepEqual(await chips(), ['core 10']);
        assert.equal(await rowCount('time'), 4);
        assert.deepEqual([(await pixel('chip', 1, 10))[3], (await pixel('chip', 1, 11))[3]], [255, 64]);
        await assertSitesAre('-C 41-44');
        await clickCell(page, 'chip', 3, 10);
        assert.deepEqual(await chips(), []);
        await dragCells(page, 'chip', [0, 2], [1, 5]);
        assert.deepEqual(await chips(), ['cores 2 to 5']);
        await assertSitesAre('-C 9-24');
    },

    async 'threads and a stretch of time filter the rest, together'() {
        await clickCell(page, 'time', 50, 20);
        await assertSitesAre('--tid 1050');
        assert.equal(numberIn(await hoverCell(page, 'chip', 0, 0)), 0);
        await dragCells(page, 'time', [90, 5], [120, 5]);
        await dragCells(page, 'time', [10, 85], [12, 50]);
        assert.deepEqual(await chips(), ['threads 1090 to 1120', '0.5 to 0.86 s']);
        await assertSitesAre('--tid 1090-1120 --time 0.5,0.86');
        assertNear(numberIn(await hoverCell(page, 'chip', 0, 23)),
            micprof('report -C 93 --time 0.5,0.86').total);
        await page.click('#drop-threads');
        await assertSitesAre('--time 0.5,0.86');
        await page.click('#clear');
        assert.deepEqual(await chips(), []);
    },

    async 'a site filters the maps, and shows its code'() {
        assert.ok(numberIn(await hoverCell(page, 'time', 100, 30)) > 0);
        await clickCell(page, 'site', 100, 1);
        assert.equal(numberIn(await hoverCell(page, 'time', 100, 30)), 0);
        assertNear(numberIn(await page.innerText('.selected')), sites[1].attributed);
        assert.equal(await page.getAttribute('#site-1', 'aria-selected'), 'true');
        assert.match(await page.innerText('#code h2'), new RegExp(`^Site 2: .*:${sites[1].line}$`));
        await page.click('#card-0');
        assert.deepEqual(await chips(), ['gather at spmv.c:367']);
    },

    async 'a finding\'s thread can be chosen from its sentence'() {
        const name = await page.innerText('.link');
        await page.click('.link');
        assert.deepEqual(await chips(), [name]);
        await assertSitesAre(`--tid ${numberIn(name)}`);
    },

    async 'the table sorts both ways'() {
        const raw = sites.map(row => row.raw).sort((a, b) => a - b);
        await page.click('#sort-raw');
        assert.deepEqual((await texts(page, '.raw-cell')).map(numberIn), [...raw].reverse());
        await page.click('#sort-raw');
        assert.deepEqual((await texts(page, '.raw-cell')).map(numberIn), raw);
        await page.click('#sort-kind');
        assert.deepEqual(await texts(page, '.kind-cell'), sites.map(row => row.kind).sort());
        await page.click('#sort-share');
    },

    async 'a row leads to its source and instructions, with arrows from the landing'() {
        await page.click('#site-2');
        await page.click('#site-0');
        const listed = micprof('annotate spmv').rows;
        for (const row of listed)
            assert.deepEqual((await texts(page, `#at-${row.address} :is(.meter, .text)`)).map(t => t.trim()),
                [...[row.raw, row.attributed].map(n => n ? n.toLocaleString('en-US') : ''), row.instruction]);
        assert.match(await page.innerText('.explanation'), /It reads no memory.* zmm26 from the gather/);
        assert.match(await page.innerText('#code .lanes'), /8.0 cache lines an execution/);

        const arrow = await page.locator('.arrows .own').last().boundingBox();
        const landing = await page.locator('#at-0x401022').boundingBox();
        const tops = await Promise.all(['0x40100a', '0x401016'].map(
            async address => (await page.locator(`#at-${address}`).boundingBox()).y));
        assert.ok(tops.some(top => Math.abs(arrow.y - top) < 10));
        assert.ok(Math.abs(arrow.y + arrow.height - landing.y - 15) < 15);

        await page.click('#at-0x401022');
        assert.deepEqual(await texts(page, '.source [aria-selected=true] .text'), ['statement(368);']);
        await page.getByText('statement(365);').click();
        assert.deepEqual(await texts(page, '.listing [aria-selected=true] .address'), ['0x401000']);
    },

    async 'the keyboard does it all'() {
        await page.mouse.move(5, 5);
        await page.focus('#card-0');
        while (!await page.$('#chip canvas:focus'))
            await press('Tab');
        await press('PageUp', 'Home', 'ArrowRight', 'ArrowDown');
        assert.match(await page.innerText('#chip .tip'), /core 1, hardware thread 1/);
        await press('Enter', 'Tab', 'PageUp', 'Home', 'Shift+ArrowRight', 'Shift+ArrowRight');
        await press('ArrowDown', 'Enter', 'Tab', 'Home', 'Enter');
        assert.deepEqual(await chips(), ['core 1', '0 to 0.03 s', 'thread 1006', 'gather at spmv.c:367']);
        await assertSitesAre('--tid 1006 --time 0,0.03');
        await press('Escape');
        await page.focus('#sort-advice');
        await press('Tab', 'ArrowDown', 'Enter');
        assert.equal(await page.getAttribute(':focus', 'id'), 'site-1');
        assert.match(await page.innerText('#code h2'), /^Site 2/);
    },

    async 'the keyboard\'s place stays in view, and Tab leaves a list at once'() {
        await page.focus('#card-0');
        await press('Enter', 'Tab');
        assert.ok(await page.$('.source :focus'));
        await press('ArrowUp', 'ArrowUp', 'Tab');
        assert.ok(await page.$('.listing :focus'));
        await page.focus('#site-0');
        await press('PageDown');
        assert.equal(await page.getAttribute(':focus', 'id'), `site-${Math.min(10, sites.length - 1)}`);

        await page.setViewportSize({width: 1440, height: 500});
        await page.focus('#time canvas');
        await page.evaluate(() => window.scrollTo(0, 0));
        await press(...Array(25).fill('PageDown'));
        await page.waitForFunction(() => {
            const [cell, tip] = ['.outline', '.tip'].map(
                part => document.querySelector(`#time ${part}`).getBoundingClientRect());
            return cell.bottom < window.innerHeight && Math.abs(tip.top - cell.bottom) < 12;
        });
        await page.setViewportSize({width: 1440, height: 900});
    },

    async 'scales and themes switch'() {
        const lightness = async cell => (await pixel('chip', ...cell)).slice(0, 3).reduce((a, b) => a + b);
        const [cool, hot] = [await lightness([0, 26]), await lightness([2, 59])];
        assert.ok(hot < cool);
        await page.click('#log');
        assert.ok(await lightness([0, 26]) < cool);
        assert.match(await page.innerText('#chip .legend'), /log scale/);
        await page.click('#dark');
        assert.ok(await lightness([2, 59]) > await lightness([0, 26]));
        await page.click('#dark');
        await page.emulateMedia({colorScheme: 'dark'});
        await page.waitForSelector('html[data-theme=dark]');
    },

    async 'no size of window scrolls sideways'() {
        for (const width of [420, 1024, 2560, 1440]) {
            await page.setViewportSize({width, height: 900});
            await page.waitForFunction(() => [...document.querySelectorAll('canvas')]
                .every(canvas => canvas.width === canvas.clientWidth));
            assert.ok(await page.evaluate(() => document.body.scrollWidth <= window.innerWidth), `${width}`);
        }
    },

    async 'a laptop\'s first screen holds all three maps, and its table the advice'() {
        await page.setViewportSize({width: 1366, height: 768});
        await page.waitForFunction(() => document.getElementById('maps').getBoundingClientRect().bottom +
            window.scrollY <= window.innerHeight);
        assert.ok(await page.$eval('#sites .pane', pane => pane.scrollWidth <= pane.clientWidth));
        assert.match(await page.innerText('#sites'), /\? [\d.]+%[^]*\? The samples also fit another cause/);
    },

    async 'another event keeps the choices, and cycles are not summed over a core'() {
        await clickCell(page, 'chip', 0, 10);
        await page.selectOption('#event', 'CPU_CLK_UNHALTED');
        await page.getByText('each core taken once').waitFor();
        assert.deepEqual(await chips(), ['core 10']);
        assertNear(numberIn(await hoverCell(page, 'chip', -1, 10)),
            micprof('report -e CPU_CLK_UNHALTED --by core').rows[10].core_value);
    },
};

runAll(Object.fromEntries(Object.entries(steps).map(([name, step]) => [name, async tab => {
    if (!page)
        await open(page = tab, 'report.html');
    await press('Escape');
    await step();
}])));
