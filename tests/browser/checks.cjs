// What the browser's tests share.
const assert = require('node:assert/strict');
const {execFileSync} = require('node:child_process');
const {launch, newPage} = require('./browser.cjs');

/** The JSON of a micprof command, which the page must agree with. */
function micprof(command) {
    return JSON.parse(execFileSync('micprof', [...command.split(' '), '--format', 'json'],
        {stdio: ['ignore', 'pipe', 'ignore'], maxBuffer: 1 << 26}));
}

const numberIn = text => Number(text.match(/\d[\d,.]*/)[0].replaceAll(',', ''));

/** The page rounds sums of cells to four digits. */
function assertNear(actual, expected) {
    assert.ok(Math.abs(actual - expected) <= 2 + expected / 1000, `${actual} is not ${expected}`);
}

const texts = (page, selector) => page.locator(selector).allTextContents();

/** Runs each of `tests` in one tab, and reports all that fail. */
async function runAll(tests) {
    const browser = await launch(), page = await newPage(browser);
    for (const [name, test] of Object.entries(tests)) {
        try {
            await test(page);
            assert.deepEqual(page.faults.splice(0), []);
            console.log(`passed: ${name}`);
        } catch (error) {
            console.log(`FAILED: ${name}\n${error.stack}`);
            process.exitCode = 1;
        }
    }
    await browser.close();
}

module.exports = {micprof, numberIn, assertNear, texts, runAll};
