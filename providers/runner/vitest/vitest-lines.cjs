// The first set-up file of each test file, while lines are watched.
'use strict';

const lines = require('./lines.cjs');

// A worker that runs many test files may load this once or for each.
const shared = (process[Symbol.for('claude-foundation.lines')] ??= {});
if (!shared.folder) {
  shared.folder = process.env[lines.WORKER_VARIABLE];
  shared.counter = lines.start(shared.folder);
}
delete process.env[lines.WORKER_VARIABLE];

// What beforeAll returns is called after every afterAll.
const { filepath, config } = globalThis.__vitest_worker__ ?? {};
globalThis.__vitest_index__?.beforeAll(() => () => {
  lines.leave(shared.folder, shared.counter, filepath, config.name || '');
});
