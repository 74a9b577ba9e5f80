// Lets a runner skip the test files that an edit cannot affect. The Go package runner describes the exchange.
'use strict';

// Tests may replace these later.
const { existsSync, fstatSync, readFileSync } = require('fs');
const path = require('path');
const { state } = require('./preload.cjs');

const MARK = '/.claude-foundation/unit/';
const LOG_PIPE_MODE = 0o10700;

// OUTSIDE is no unit: what is used there binds them all. What is used in RUN_ONLY binds only the run as a whole.
const OUTSIDE = '';
const RUN_ONLY = 'the runner';

// mark puts this process in a unit. The options are those of observe.UnitMark.
function mark(unit, ...options) {
  existsSync(`${MARK}${encodeURIComponent(unit)}?${options.join('&')}`);
}

let isBorrowed = false;

// borrow runs a synchronous function with this thread alone in a unit, where a stat binds only a name.
function borrow(unit, action) {
  if (isBorrowed) return action();
  isBorrowed = true;
  mark(unit, 'thread', 'names');
  try {
    return action();
  } finally {
    isBorrowed = false;
    mark(OUTSIDE, 'return');
  }
}

let walks = 0;

// walk runs a search for test files. It binds names, and no unit: a file that it adds or drops is a unit of its own.
async function walk(search) {
  if (walks++ === 0) mark(RUN_ONLY, 'names');
  try {
    return await search();
  } finally {
    if (--walks === 0) mark(OUTSIDE);
  }
}

function readOffer() {
  try {
    return JSON.parse(readFileSync(path.join(state.folder, 'units.json'), 'utf8'));
  } catch (error) {
    return undefined;
  }
}

function findRoot(folder) {
  const isTop = path.dirname(folder) === folder || existsSync(path.join(folder, '.git'));
  return isTop ? folder : findRoot(path.dirname(folder));
}

function digest(value) {
  return require('crypto').createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);
}

// Units names the test files of one start of a runner, and knows which of them need not run.
class Units {
  // whyWhole says why every file must run, if it must. options are the runner's arguments.
  constructor(runner, options, whyWhole) {
    const offer = readOffer();
    this.root = offer ? offer.root : findRoot(process.cwd());
    this.whyWhole = firstReason({
      'its provider runs whole': !offer,
      [whyWhole]: whyWhole,
      'the command may read what the tests print': offer && [1, 2].some((fd) => fstatSync(fd).mode !== LOG_PIPE_MODE),
    });
    this.passes = new Map(this.whyWhole ? [] : offer.units.map((unit) => [unit.name, unit.passes || []]));
    this.call = `${runner} ${digest([process.cwd(), ...options].map((text) => this.local(text)))}`;
  }

  local(text) {
    return text.split(this.root).join('.');
  }

  // of gives the fields by which events name a file's unit. A file that runs in two projects is two units.
  of(file, project) {
    const name = path.relative(this.root, file) + (project ? ` (${project})` : '');
    return { unit: `${this.call} ${name}`, name };
  }

  // reuse reports that a unit does not run, and is true, if it has a pass with this note.
  reuse(report, fields, note) {
    const pass = (this.passes.get(fields.unit) || []).find((one) => (one.note || undefined) === note);
    if (pass) report.add(Object.assign({ event: 'reused', id: pass.id }, fields));
    return Boolean(pass);
  }
}

// firstReason takes reasons with their conditions, and gives the first that holds.
const firstReason = (reasons) => Object.keys(reasons).find((reason) => reasons[reason]);

// measuresCoverage is true under c8, nyc and their like, which need every file to run.
const measuresCoverage = () => Boolean(process.env.NODE_V8_COVERAGE || process.env.NYC_CONFIG);

// onSpawn has a function start each child process, until the function that it returns is called.
function onSpawn(start) {
  const { prototype } = require('child_process').ChildProcess;
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    return start(this, options, () => spawn.call(this, options));
  };
  return () => (prototype.spawn = spawn);
}

module.exports = {
  OUTSIDE, RUN_ONLY, Units, borrow, digest, firstReason, mark, measuresCoverage, onSpawn, walk,
  isBorrowed: () => isBorrowed,
};
