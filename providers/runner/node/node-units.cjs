// Makes a unit of each file of `node --test`. A file has a process of its own, which loads all that it uses.
'use strict';

const path = require('path');
const { UNIT_VARIABLE } = require('./preload.cjs');
const { OUTSIDE, RUN_ONLY, Units, firstReason, mark, measuresCoverage, onSpawn } = require('./units.cjs');

const [OLDEST, NEWEST] = [20, 26];

const options = [...process.execArgv, process.env.NODE_OPTIONS ?? ''].join(' ');
const startsFiles = process.execArgv.includes('--test') && !/test[-_]isolation[= ]none/.test(options);

function whyWhole() {
  const major = parseInt(process.versions.node, 10);
  return firstReason({
    [`Node ${major} is not known to keep test files apart`]: major < OLDEST || major > NEWEST,
    'coverage is measured': measuresCoverage() || /test[-_]coverage/.test(options),
    'a reporter needs every test': /test[-_]reporter(?![= ](spec|tap|dot)( |$))/.test(options),
    'the suite has a global set-up': /test[-_]global[-_]setup/.test(options),
    'an option of Node needs every test': /--watch|config[-_]file|rerun[-_]failures|[-_]random/.test(options),
  });
}

// beginWalk is called just before Node looks for test files, which it does without a pause.
function beginWalk() {
  if (!startsFiles) return;
  mark(RUN_ONLY, 'thread', 'names');
  queueMicrotask(endWalk);
}

const endWalk = () => mark(OUTSIDE, 'return');

// splitFiles takes charge of the files' processes. It returns the function that gives a file's unit.
function splitFiles(report) {
  if (!startsFiles) return () => undefined;
  endWalk();
  const own = process.execArgv.filter((arg) => !arg.includes('.met-runners'));
  const units = new Units('node', own, whyWhole());
  const unitOf = (file) => units.of(path.resolve(report.dir, file));
  onSpawn((_, child, start) => {
    if (!child.envPairs?.some((pair) => pair.startsWith('NODE_TEST_CONTEXT='))) return start();
    const fields = unitOf(child.args.at(-1));
    if (units.reuse(report, fields)) Object.assign(child, { file: '/bin/sh', args: ['sh', '-c', ':'] });
    else child.envPairs.push(`${UNIT_VARIABLE}=${JSON.stringify({ ...fields, mustRun: units.whyWhole })}`);
    return start();
  });
  return (file) => unitOf(file).unit;
}

module.exports = { beginWalk, splitFiles };
