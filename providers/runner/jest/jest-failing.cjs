// A set-up file for Jest 28 and 29. It lists each test.failing of a test file, for jest.cjs.
'use strict';

const { appendFileSync } = jest.requireActual('fs');
const { afterAll, expect } = require('@jest/globals');

const list = globalThis.FOUNDATION_FAILING_LIST;
const stateKey = Object.getOwnPropertySymbols(globalThis).find((key) => key.description === 'JEST_STATE_SYMBOL');
delete globalThis.FOUNDATION_FAILING_LIST;

function listFailing(block, titles) {
  for (const child of block.children) {
    if (child.children) listFailing(child, [...titles, child.name]);
    else if (child.failing) appendFileSync(list, `${JSON.stringify([...titles, child.name])}\n`);
  }
}

if (stateKey) afterAll(() => listFailing(globalThis[stateKey].rootDescribeBlock, [expect.getState().testPath]));
