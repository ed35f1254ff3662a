// Opens the reports of other kinds of input.
const assert = require('node:assert/strict');
const {open, clickCell, hoverCell} = require('./browser.cjs');
const {micprof, numberIn, assertNear, texts, runAll} = require('./checks.cjs');

const shownMaps = page => page.locator('.map:visible').evaluateAll(maps => maps.map(map => map.id));

/** What a redraw writes on the maps. */
const paintedLabels = async (page, pattern) => (await page.evaluate(() => {
    const {prototype} = window.CanvasRenderingContext2D, {fillText} = prototype, labels = [];
    prototype.fillText = label => labels.push(label);
    window.dispatchEvent(new window.Event('resize'));
    prototype.fillText = fillText;
    return labels;
})).filter(label => pattern.test(label));

runAll({
    async 'ranks share rows until one is chosen'(page) {
        await open(page, 'ranks.html');
        assert.match(await hoverCell(page, 'time', 2, 10), /\nrank 2\n/);
        assert.match(await hoverCell(page, 'chip', 9, 3), /core 3 of card2, hardware thread 1/);
        assert.match(await page.innerText('#time header'), /Click a rank/);
        assert.deepEqual(await paintedLabels(page, /^card/), ['card0', 'card1', 'card2']);
        await clickCell(page, 'time', 2, 10);
        assert.equal(await page.inputValue('#rank'), 'rank 2');
        await page.selectOption('#rank', 'rank 1');
        assertNear(numberIn(await page.innerText('.selected')), micprof('report r1.data').total);
        assert.match(await hoverCell(page, 'time', 200, 10), /thread 1\/1200/);
        await clickCell(page, 'chip', 1, 3);
        assert.deepEqual(await texts(page, '.chip'), ['rank 1', 'core 3 of card1']);
        assertNear(numberIn(await page.innerText('.selected')), micprof('report r1.data -C 13-16').total);
        await page.selectOption('#rank', 'All 3 ranks');
        assert.deepEqual(await texts(page, '.chip'), []);
    },

    async 'a towering main thread does not flatten the others, nor a runtime hide the gather'(page) {
        await open(page, 'serial.html');
        assert.match(await page.textContent('#time .legend'), /≥ 3,000\(up to 90,000\)/);
        assert.match(await hoverCell(page, 'time', 0, 0), /^90,000 fills/);
        assert.match(await page.innerText('#code h2'), /^Site 2: gather at spmv.c:367/);
        await page.click('#log');
        assert.doesNotMatch(await page.textContent('#time .legend'), /≥/);
        await page.click('#site-0');
        assert.match(await page.innerText('.panes'), /^This code has no source lines/);
    },

    async 'sites of one line are told apart'(page) {
        await open(page, 'twins.html');
        const titles = await texts(page, '.card .place');
        assert.equal(new Set(titles).size, 2);
        assert.match(titles[0], /^gather at twins.s:3 \(0x\w+\)$/);
    },

    async 'the command line chooses the event and the samples'(page) {
        await open(page, 'filtered.html');
        assert.equal(await page.inputValue('#event'), 'CPU_CLK_UNHALTED');
        assert.match(await page.innerText('.origin'), /after filtering/);
        assert.doesNotMatch(await page.innerText('#page'), /whole run/);
        assert.match(await hoverCell(page, 'time', 7, 0), /thread 1008 \(app\)\n0.2 to 0.202 s/);
    },

    async 'the model is called one'(page) {
        await open(page, 'model.html');
        assert.equal(await page.innerText('.badge'), 'Source: a model, not a measurement');
        assert.match(await hoverCell(page, 'chip', 0, 0), /modelled fills/);
        await page.focus('#time canvas');
        await page.keyboard.press('Shift+End');
        assert.match(await page.innerText('.chip'), /^0 to 0\.0*\d{1,4} s$/);
    },

    async 'a table that is sorted anew is shown from its top'(page) {
        await open(page, 'model.html');
        assert.ok(await page.$eval('#sites .pane', pane => {
            pane.style.cssText += 'flex: none; height: 50px';
            pane.scrollTop = 20;
            return pane.scrollTop;
        }));
        await page.click('#sort-share');
        assert.equal(await page.$eval('#sites .pane', pane => pane.scrollTop), 0);
    },

    async 'a table has code and no maps'(page) {
        await open(page, 'table.html');
        assert.match(await page.innerText('.badge'), /imported/);
        assert.deepEqual(await shownMaps(page), []);
        assert.match(await page.innerText('.explanation'), /1,600,000 fills; at most 20,000 can be promoted/);
        assert.match(await page.innerText('.source'), /not read: report needs --source-dir/);
        assert.doesNotMatch(await page.innerText('#sites'), /maps/);
        await page.setViewportSize({width: 1366, height: 768});
        const [source, listing] = await Promise.all(['.source', '.listing'].map(
            pane => page.locator(pane).boundingBox()));
        assert.equal(source.y, listing.y);
        await page.click('#site-1');
        assert.equal(await page.locator('.arrows .own').count(), 2);
    },

    async 'a timer with no samples says both'(page) {
        await open(page, 'empty.html');
        assert.match(await page.innerText('.badge'), /time, not misses/);
        assert.match(await page.innerText('.warnings'), /There are no samples/);
        assert.deepEqual(await shownMaps(page), []);
    },

    async 'names, paths and source stay text'(page) {
        await open(page, 'hostile.html');
        const hostile = '<b id=x>&amp;"\'\\x1b[2J\\x9b\\u202e';
        await page.click('#site-0');
        await hoverCell(page, 'site', 0, 0);
        for (const part of ['#site-0 .place-cell', '#site-0 .function-cell', '.source .file', '#code h2',
            '.source [aria-selected=true]', '.chip', '#site .tip'])
            assert.ok((await page.textContent(part)).includes(hostile), part);
        assert.match(await page.innerText('.source'), /<\/script><img src=x onerror=alert\(1\)>/);
        assert.match(await page.title(), /<\/title><\/script>=<b id=x>/);
        assert.doesNotMatch(await page.textContent('#page'), /[\p{Cc}\p{Cf}]/u);
        assert.equal(await page.locator('#x, img').count(), 0);
    },
});
