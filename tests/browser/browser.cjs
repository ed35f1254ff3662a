// Opens reports in the Chromium that is on PATH, and works their maps as a reader would.
const {execFileSync} = require('node:child_process');
const {pathToFileURL} = require('node:url');
const {chromium} = require('playwright-core');

function launch() {
    const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], {encoding: 'utf8'}).trim();
    return chromium.launch({executablePath, args: ['--disable-gpu', '--disable-quic']});
}

/** `page.faults` collects errors, dialogs, and every request but that for the file itself. */
async function newPage(browser, options = {}) {
    const page = await browser.newPage({viewport: {width: 1440, height: 900}, offline: true, ...options});
    page.faults = [];
    page.on('console', message => message.type() === 'error' && page.faults.push(message.text()));
    page.on('pageerror', error => page.faults.push(error.stack));
    page.on('dialog', dialog => page.faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on('request', request => request.url() !== page.address && page.faults.push(request.url()));
    return page;
}

async function open(page, file) {
    page.address = pathToFileURL(file).href;
    await page.goto(page.address);
    await page.waitForSelector('#page').catch(error => {
        throw new Error([...page.faults, error.message].join('\n'));
    });
}

/** The middle of a map's cell, in the window. A row or column of -1 is in the margin. */
function pointOf(page, map, row, column) {
    return page.$eval(`#${map} canvas`, (canvas, cell) => {
        canvas.scrollIntoView({block: 'nearest'});
        const box = canvas.getBoundingClientRect(), frame = JSON.parse(canvas.dataset.frame);
        return [box.left + frame.left + (cell.column < 0 ? -9 : (cell.column + 0.5) * frame.cellWidth),
            box.top + frame.top + (cell.row < 0 ? frame.height + 9 : (cell.row + 0.5) * frame.cellHeight)];
    }, {row, column});
}

async function clickCell(page, map, row, column) {
    await page.mouse.click(...await pointOf(page, map, row, column));
}

/** The text of the tip over a cell. */
async function hoverCell(page, map, row, column) {
    await page.mouse.move(...await pointOf(page, map, row, column));
    return page.innerText(`#${map} .tip`);
}

async function dragCells(page, map, from, to) {
    await page.mouse.move(...await pointOf(page, map, ...from));
    await page.mouse.down();
    await page.mouse.move(...await pointOf(page, map, ...to));
    await page.mouse.up();
}

module.exports = {launch, newPage, open, clickCell, hoverCell, dragCells};
