// Writes what a runner did, as the events of the Go package runner.
'use strict';

// Tests may replace these later.
const { closeSync, openSync, readFileSync, writeSync } = require('fs');
const { stringify } = JSON;
const { uptime } = process;
const path = require('path');
const { state } = require('./preload.cjs');

const lines = state.watchesLines && require('./lines.cjs');

// REPORT_FLAGS makes each runner write a report of its own.
const REPORT_FLAGS = {
  node: ['--test-reporter=tap --test-reporter-destination=', 'tests.tap'],
  jest: ['--json --outputFile=', 'tests.json'],
  vitest: ['--reporter=json --outputFile=', 'tests.json'],
  mocha: ['--reporter xunit --reporter-options output=', 'tests.xml'],
};

// Report is one run of one runner. Events wait in memory until the end, since tests may replace the file system.
class Report {
  // atExit is called if the process exits before the report has ended.
  constructor(runner, packageFolder, atExit) {
    state.started = true;
    this.runner = runner;
    this.version = versionOf(runner, packageFolder);
    this.dir = process.cwd();
    this.lines = [];
    // runsTests is true if the tests run in this very process.
    this.runsTests = Boolean(state.unit) || runner === 'mocha';
    const name = `${runner}-${process.hrtime().join('-')}-${process.pid}.jsonl`;
    this.path = path.join(state.folder, name);
    this.file = openSync(this.path, 'ax');
    this.add({ event: 'start', runner, version: this.version, dir: this.dir });
    this.unit = state.unit && state.unit.unit;
    this.flush();
    this.onExit = (code) => {
      if (atExit) atExit(code);
      this.end();
    };
    process.on('exit', this.onExit);
  }

  add(event) {
    this.lines.push(`${stringify(Object.assign({ unit: this.unit }, event))}\n`);
  }

  // about puts the events that a function adds in a unit.
  about(unit, addEvents) {
    const outer = this.unit;
    this.unit = unit || outer;
    addEvents();
    this.unit = outer;
  }

  // watchInWorkers reports whether any line is watched, and tells the workers that are yet to start where.
  watchInWorkers() {
    this.watches = Boolean(lines && lines.readWatch(state.folder));
    if (this.watches) process.env[lines.WORKER_VARIABLE] = state.folder;
    return this.watches;
  }

  // addLines adds what a worker has found of them, for one test file of one project.
  addLines(file, project, mapOf) {
    if (this.watches) lines.tell(this, state.folder, lines.collect(state.folder, file, project), mapOf);
  }

  reached(file) {
    this.add({ event: 'reached', file });
  }

  test(fields) {
    this.add(Object.assign({ event: 'test' }, fields));
  }

  problem(name, message) {
    this.add({ event: 'problem', name, message });
  }

  incomplete(why, next) {
    this.add({ event: 'incomplete', why, next });
  }

  // notWhole is for an option that chooses tests by what changed, or by what failed before.
  notWhole(option) {
    const next = `remove ${option} from the test command`;
    this.incomplete(`${this.runner} ran with ${option}, which leaves tests out`, next);
  }

  bailed() {
    const next = `remove bail from the test command, or from ${this.runner}'s configuration`;
    this.incomplete(`${this.runner} stopped at a failure, because of bail`, next);
  }

  strayOnly(file) {
    this.incomplete(`.only${file ? ` in ${this.relative(file)}` : ''} leaves other tests out`, 'remove .only');
  }

  end() {
    if (this.file === undefined) return;
    if (this.watches) delete process.env[lines.WORKER_VARIABLE];
    if (this.runsTests && lines) lines.tell(this, state.folder, state.counter && state.counter.take());
    if (state.unit) this.add(Object.assign({ event: 'ran', ms: uptime() * 1000 }, state.unit));
    this.add({ event: 'end', unit: undefined });
    this.flush();
    closeSync(this.file);
    this.file = undefined;
    process.removeListener('exit', this.onExit);
  }

  flush() {
    const bytes = Buffer.from(this.lines.splice(0).join(''));
    for (let written = 0; written < bytes.length; ) written += writeSync(this.file, bytes, written);
  }

  relative(file) {
    return path.relative(this.dir, path.resolve(this.dir, file));
  }

  // rerun is the command that starts this runner with more arguments. The project's script is
  // used where it is a single command, because it has the variables and options that the tests need.
  rerun(args, ownArgs) {
    const { npm_lifecycle_event: name, npm_lifecycle_script: script = '', npm_package_json: manifest } = process.env;
    const startsRunner = script.includes(this.runner) || script.includes('-scripts test');
    const isHere = manifest === path.join(this.dir, 'package.json');
    if (name !== 'npx' && isHere && startsRunner && !/[&|;<>#]/.test(script)) {
      return shell(['npm', 'run', name, '--', ...args]);
    }
    return shell(['npx', this.runner, ...ownArgs, ...args]);
  }
}

function versionOf(runner, packageFolder) {
  if (runner === 'node') return process.versions.node;
  try {
    return JSON.parse(readFileSync(path.join(packageFolder, 'package.json'), 'utf8')).version;
  } catch (error) {
    return '';
  }
}

function unmet(runner, packageFolder, cause) {
  const report = new Report(runner, packageFolder);
  const [flags, file] = REPORT_FLAGS[runner];
  report.add({
    event: 'unmet',
    why: `the tests of ${`${runner} ${report.version}`.trim()} cannot be followed: ${cause}`,
    next: `give ${runner} ${flags}${file}, and add report: ${file} to the provider`,
  });
  report.end();
}

// checkStarted is called when a runner's own program exits. It must have reported, or handed over to a child.
function checkStarted(runner, packageFolder, code) {
  const handedOver = state.children.some((args) => args.some((arg) => arg.startsWith(packageFolder + path.sep)));
  const onlyAsked = process.argv.some((arg) => /^(-[hvV]|--help|--version|--init)$/.test(arg));
  if (state.started || handedOver || onlyAsked) return;
  if (code !== 0) {
    const report = new Report(runner, packageFolder);
    report.problem(`${runner} exited with ${code} before it ran a test`, '');
    report.end();
  } else if (!state.hooked.has(runner)) {
    unmet(runner, packageFolder, 'this version is not known');
  }
}

const quote = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`);
const shell = (words) => words.map(quote).join(' ');

// literal is the regular expression that matches just this text.
const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

// explain gives an error's message and stack. A test may throw any value.
function explain(error) {
  const { message, stack } = Object(error);
  if (typeof stack !== 'string') return typeof message === 'string' ? message : require('util').inspect(error);
  const text = stack.includes(message) ? stack : `${message}\n${stack}`;
  return text.replace(/\n\s+at .*(node:|\.met-runners).*/g, '');
}

// explainDifference also gives the lines in which two values differ, since a message cuts large values short.
// Diff is the runner's own, with - and + before those lines. Values of one line are left to the message.
function explainDifference(error, diff) {
  const text = explain(error);
  if (!diff || ![error.actual, error.expected].some((value) => String(value).includes('\n'))) return text;
  const lines = require('util').stripVTControlCharacters(diff).split('\n').map((line) => line.trim());
  const changed = lines.filter((line) => /^[-+]/.test(line)).join('\n');
  return text.replace(/(?=\n\s+at )|$/, () => `\n${changed}`);
}

module.exports = { Report, checkStarted, explain, explainDifference, literal, shell, unmet };
