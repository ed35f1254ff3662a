// Times a report in the browser, each time until the frame that shows the result is painted.
// The page's own CPU time is what counts where the machine is busy.
const {launch, newPage, open, clickCell, dragCells} = require('../browser/browser.cjs');

const ROUNDS = 5; // each figure is their median

/** Runs in the page. */
function installStopwatch() {
    const painted = start => new Promise(
        done => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))));
    window.drawn = new Promise(done => new MutationObserver((_, observer) => {
        if (document.getElementById('page')) {
            observer.disconnect();
            done(painted(0));
        }
    }).observe(document, {subtree: true, childList: true}));
    for (const type of ['pointerup', 'keydown'])
        window.addEventListener(type, event => window.filtered = painted(event.timeStamp), true);
}

const FILTERS = {
    'a site': page => clickCell(page, 'site', 10, 7),
    'a stretch of time': page => dragCells(page, 'time', [10, 10], [10, 40]),
    'a thread': page => clickCell(page, 'time', 100, 20),
    'a core': page => clickCell(page, 'chip', 1, 24),
    'clearing them': page => page.keyboard.press('Escape'),
};

/** Adds to `times` how long each step took, as {elapsed, cpu}. */
async function timeRound(browser, times) {
    const page = await newPage(browser);
    const session = await page.context().newCDPSession(page);
    await session.send('Performance.enable', {timeDomain: 'threadTicks'});
    let before = 0;
    const note = async (name, watch) => {
        const elapsed = await page.evaluate(key => window[key], watch);
        const {metrics} = await session.send('Performance.getMetrics');
        const busy = 1000 * metrics.find(metric => metric.name === 'TaskDuration').value;
        (times[name] ??= []).push({elapsed, cpu: busy - before});
        before = busy;
    };
    await page.addInitScript(installStopwatch);
    await open(page, process.argv[2]);
    await note('drawing', 'drawn');
    for (const [name, filter] of Object.entries(FILTERS)) {
        await filter(page);
        await note(name, 'filtered');
    }
    if (page.faults.length)
        throw new Error(page.faults.join('\n'));
    await page.close();
}

async function main() {
    const browser = await launch(), times = {};
    for (let round = 0; round < ROUNDS; round++)
        await timeRound(browser, times);
    await browser.close();
    for (const [name, all] of Object.entries(times)) {
        const median = key => all.map(time => time[key]).sort((a, b) => a - b)[ROUNDS >> 1].toFixed(0);
        console.log(`${name}: ${median('elapsed')} ms, and ${median('cpu')} ms of the page's CPU time`);
    }
}

main();
