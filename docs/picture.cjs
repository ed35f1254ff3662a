// Takes the README's picture of a report. `make picture` runs it on that of `make demo`.
const {launch, newPage, open} = require('../tests/browser/browser.cjs');

async function main(report, path) {
    const browser = await launch();
    const page = await newPage(browser, {viewport: {width: 1280, height: 800}});
    await open(page, report);
    const maps = await page.locator('#maps').boundingBox();
    await page.screenshot({path, clip: {x: 0, y: 0, width: 1280, height: maps.y + maps.height + 11}});
    await browser.close();
}

main(...process.argv.slice(2));
