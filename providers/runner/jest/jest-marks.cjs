// A set-up file that tells jest.cjs what Jest's results leave out: that a test file uses .only,
// and, before version 30, which tests are test.failing.
'use strict';

const { appendFileSync } = jest.requireActual('fs');
const { afterAll, expect } = require('@jest/globals');

const list = process.env.FOUNDATION_JEST_MARKS;
const stateKey = Object.getOwnPropertySymbols(globalThis).find((key) => key.description === 'JEST_STATE_SYMBOL');
const note = (...mark) => appendFileSync(list, `${JSON.stringify(mark)}\n`);
delete process.env.FOUNDATION_JEST_MARKS;

function noteFailing(block, titles) {
  for (const child of block.children) {
    if (child.children) noteFailing(child, [...titles, child.name]);
    else if (child.failing) note('failing', ...titles, child.name);
  }
}

if (list && stateKey) {
  afterAll(() => {
    const { hasFocusedTests, rootDescribeBlock } = globalThis[stateKey];
    const file = expect.getState().testPath;
    if (hasFocusedTests) note('only', file);
    noteFailing(rootDescribeBlock, [file]);
  });
}
