// Marks a process of Jest with the unit of the test file that it runs, for as long as that file's sandbox lives.
//
// One process runs many files. A sandbox reads its own modules, but the resolver, the transformer and Node's own
// modules keep what they have read. So their work binds every unit, and their stats bind names.
'use strict';

const Module = require('module');
const { OUTSIDE, RUN_ONLY, borrow, isBorrowed, mark } = require('./units.cjs');

// names has the unit of each test file. It is emptied once files may share something that was loaded for one of them.
let names = {};
let isInUnit = false;
let Runtime;

function leaveUnit() {
  isInUnit = false;
  mark(OUTSIDE, 'names');
}

function share(object, method) {
  const original = object[method];
  object[method] = function (...args) {
    return borrow(OUTSIDE, () => original.apply(this, args));
  };
}

function begin(settings) {
  names = settings.names;
  leaveUnit();
  Runtime ??= hook(Module.createRequire(settings.runner));
}

function end() {
  names = {};
}

function hook(requireOfJest) {
  share(requireOfJest('jest-resolve').default, 'findNodeModule');
  followTestSources(requireOfJest('graceful-fs'));
  followOwnModules();
  return class extends requireOfJest('jest-runtime').default {
    constructor(...args) {
      const [config, , , transformer, , , file] = args;
      share(transformer, 'transformSource');
      super(...args);
      const unit = names[`${config.id} ${file}`];
      if (!unit) return;
      isInUnit = true;
      mark(unit);
    }

    teardown() {
      super.teardown();
      if (isInUnit) leaveUnit();
    }
  };
}

// Jest reads a test file before it makes the sandbox, which then stats it.
function followTestSources(fs) {
  const { readFileSync } = fs;
  fs.readFileSync = function (file, ...rest) {
    const read = () => readFileSync.call(this, file, ...rest);
    const isOwn = typeof file === 'string' && !file.includes('/node_modules/');
    if (!isOwn || callerOf(fs.readFileSync) !== 'runTestInternal') return read();
    if (isInUnit) leaveUnit(); // A file that fails in its set-up is not torn down.
    return borrow(RUN_ONLY, read);
  };
}

function callerOf(func) {
  const { prepareStackTrace } = Error;
  const trace = {};
  Error.prepareStackTrace = (_, frames) => frames[0]?.getFunctionName();
  Error.captureStackTrace(trace, func);
  const name = trace.stack;
  Error.prepareStackTrace = prepareStackTrace;
  return name;
}

// A native module, or one of the project's that is loaded past the sandbox, outlives the file that loaded it.
function followOwnModules() {
  const { load } = Module.prototype;
  Module.prototype.load = function (file) {
    if (isInUnit && !isBorrowed() && (file.endsWith('.node') || !file.includes('/node_modules/'))) {
      end();
      isInUnit = false;
      mark(OUTSIDE);
    }
    return load.call(this, file);
  };
  share(Module, '_findPath');
}

// Jest asks for this module's default export, as its runtime.
module.exports = { __esModule: true, begin, end };
Object.defineProperty(module.exports, 'default', { get: () => Runtime });

// A worker preloads this file.
const settingsFile = process.env.FOUNDATION_JEST_UNITS;
if (settingsFile) {
  delete process.env.FOUNDATION_JEST_UNITS;
  begin(JSON.parse(require('fs').readFileSync(settingsFile, 'utf8')));
}
