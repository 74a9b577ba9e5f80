// Stands for the framework that runs each test file, while lines are watched.
// Jest loads it outside the sandbox, before any set-up file.
'use strict';

const lines = require('./lines.cjs');

const folder = process.env[lines.WORKER_VARIABLE];
const counter = lines.start(folder);
delete process.env[lines.WORKER_VARIABLE];

module.exports = async function (globalConfig, config, environment, runtime, testPath, ...rest) {
  const framework = require(config.ownTestRunner);
  const result = await (framework.default ?? framework)(globalConfig, config, environment, runtime, testPath, ...rest);
  lines.leave(folder, counter, testPath, config.id ?? config.name);
  counter?.restart();
  return result;
};
