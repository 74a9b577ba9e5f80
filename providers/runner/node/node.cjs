// Meets node:test. Each process that runs tests reports them itself, so `node --test` and
// `node file.test.js` are met alike. The process that starts the files reports those that fail as a whole.
'use strict';

const { createHook } = require('async_hooks');
const EventEmitter = require('events');
const { resolve } = require('path');
const { hide } = require('./preload.cjs');
const { beginWalk, splitFiles } = require('./node-units.cjs');
const { Report, explain, literal, shell } = require('./report.cjs');

const mainFile = process.argv[1];
const EXIT_NEXT = 'remove the call of process.exit; --test-force-exit ends a file that would hang';

// awaitTests is for a process that `node --test` started for one file.
function awaitTests() {
  const init = EventEmitter.init;
  EventEmitter.init = function (...args) {
    const result = init.apply(this, args);
    if (this.constructor?.name === 'TestsStream') {
      EventEmitter.init = init;
      meet('', this);
    }
    return result;
  };
}

// meet takes the stream that feeds Node's reporters. The first test shows what this process is for.
function meet(_, stream) {
  if (stream.constructor.name !== 'TestsStream') throw new Error('it is older than Node 18.17');
  const hook = createHook({
    init(_id, type, _trigger, first) {
      if (type !== 'Test') return;
      hook.disable();
      if (first.constructor.name === 'FileTest') reportFiles(stream, first);
      else reportTests(stream, first);
    },
  }).enable();
  beginWalk();
}

function reportFiles(stream, first) {
  const report = new Report('node', '', () => report.incomplete('node --test exited before its last file had run'));
  const isFile = (data) => data.nesting === 0 && first.root.subtests.some((file) => file.name === data.name);
  const unitOf = splitFiles(report);
  const errors = new Map();
  stream.on('test:stderr', ({ file, message }) => errors.set(file, (errors.get(file) ?? '').slice(-8000) + message));
  stream.on('test:pass', (data) => isFile(data) && report.reached(resolve(report.dir, data.name)));
  stream.on('test:fail', (data) => {
    if (!isFile(data)) return;
    report.reached(resolve(report.dir, data.name));
    const message = errors.get(data.name) ?? failure(data.details.error);
    report.about(unitOf(data.name), () => report.problem(report.relative(data.name), message));
  });
  reportClosingErrors(stream, report);
  stream.on('test:diagnostic', ({ message }) => {
    // These totals come last, and the ones of each file are not passed on.
    if (first.root.reported && message.startsWith('duration_ms ')) process.nextTick(() => report.end());
  });
}

function reportTests(stream, first) {
  hide();
  const report = new Report('node', '', atExit);
  report.runsTests = true;
  const isOneFile = !process.execArgv.includes('--test');
  const fileOf = (data) => (isOneFile && mainFile) || data.file;
  const nameOf = (data) => report.relative(fileOf(data) ?? 'node');
  const titles = [];
  if (isOneFile && mainFile) report.reached(mainFile);

  stream.on('test:start', ({ name, nesting }) => titles.splice(nesting, Infinity, name));
  stream.on('test:pass', (data) => add(data, 'passed'));
  stream.on('test:fail', (data) => add(data, 'failed'));
  reportClosingErrors(stream, report);

  function add(data, outcome) {
    const { error, type, attempt, duration_ms: ms } = data.details;
    const path = [...titles.slice(0, data.nesting), data.name];
    const test = { file: fileOf(data), path, outcome, ms, uncounted: type === 'suite' };
    if (data.file === test.file) test.line = data.line;
    if (attempt > 0) report.notWhole('--test-rerun-failures');
    const reason = skipReason(data, outcome);
    if (reason !== undefined) return report.test({ ...test, outcome: 'skipped', message: reason });
    // Node lists a file as a test if it has none, or fails outside them.
    const isFile = data.file === resolve(report.dir, data.name);
    if (outcome === 'passed') return isFile ? report.reached(data.file) : report.test(test);
    if (error.failureType === 'subtestsFailed') return; // The subtests say why.
    if (isFile) return report.problem(nameOf(data), failure(error));
    if (type === 'suite') return report.problem(path.join(' > '), failure(error));
    report.test({ ...test, message: failure(error), rerun: rerun(first.root, path, nameOf(data)) });
  }

  function atExit() {
    const { root } = first;
    const tests = descendants(root);
    const unfinished = tests.filter((test) => !test.finished);
    // The last hook of a file may call process.exit, to close what its tests left open.
    const inLastHook = unfinished.length === 0 && root.hooks.after.some((hook) => hook.startTime);
    if (!root.reported && !inLastHook) {
      const running = unfinished.findLast((test) => test.startTime);
      const where = running ? `, in the test "${running.name}"` : '';
      report.incomplete(`${nameOf(running?.loc ?? {})} exited before its tests had ended${where}`, EXIT_NEXT);
    }
    const only = tests.find((test) => test.only && test.loc);
    if (only && tests.some((test) => test.filtered)) report.strayOnly(fileOf(only.loc));
  }
}

// After its plan, Node tells of errors that belong to no test: late ones, and coverage under a threshold.
function reportClosingErrors(stream, report) {
  let closing = false;
  stream.on('test:plan', ({ nesting }) => (closing = nesting === 0));
  stream.on('test:start', () => (closing = false));
  stream.on('test:diagnostic', ({ message }) => {
    if (closing && message.startsWith('Error: ')) report.problem('an error outside the tests', message);
  });
}

function skipReason({ skip, todo, expectFailure }, outcome) {
  const given = (mark) => mark !== undefined && mark !== false;
  if (given(skip) && outcome === 'passed') return skip === true ? '' : String(skip);
  if (given(todo)) return 'todo';
  if (given(expectFailure) && outcome === 'passed') return 'expected to fail';
  return undefined;
}

const descendants = (test) => test.subtests.flatMap((subtest) => [subtest, ...descendants(subtest)]);
const failure = (error) => explain(error.cause instanceof Error ? error.cause : error.message);

// A subtest exists only while its parent runs, so the pattern names the outermost test that is no suite.
function rerun(root, path, file) {
  let test = root;
  const title = path.find((name) => {
    test = test?.subtests.find((subtest) => subtest.name === name);
    return test?.reportedType !== 'suite';
  });
  return shell(['node', ...loaderOptions(), '--test', `--test-name-pattern=^${literal(title ?? path[0])}$`, file]);
}

// loaderOptions are those of Node's options that a test file may need in order to load.
function loaderOptions() {
  const takesValue = /^(-r|-C|--(import|require|(experimental-)?loader|conditions|env-file))(=|$)/;
  const isSwitch = /^--(expose.gc|experimental-((strip|transform)-types|test-module-mocks|vm-modules))$/;
  return process.execArgv.flatMap((arg, at, args) => {
    if (takesValue.test(arg)) return arg.includes('=') ? [arg] : [arg, args[at + 1]];
    return isSwitch.test(arg) ? [arg] : [];
  });
}

// exitedWithoutTests is called when process.exit(0) ends a process before it has declared a test.
function exitedWithoutTests() {
  if (!mainFile || !require('fs').existsSync(mainFile)) return;
  const loaded = process.env.NODE_TEST_CONTEXT && process.moduleLoadList.includes('NativeModule test');
  if (!loaded && !/['"]node:test['"]/.test(require('fs').readFileSync(mainFile, 'utf8'))) return;
  const report = new Report('node', '');
  report.reached(mainFile);
  report.incomplete(`${report.relative(mainFile)} exited before it declared a test`, EXIT_NEXT);
  report.end();
}

// endWithoutTests ends the unit of a file that declares no test, such as a helper.
const endWithoutTests = () => new Report('node', '').end();

module.exports = { awaitTests, endWithoutTests, exitedWithoutTests, meet };
