// Answers each line of standard JSON with a line of the named compiler's output. Loading one takes seconds.
const solc = require(process.argv[2]);
const compile = solc.compileStandardWrapper || solc.compile;
require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (request) => console.log(JSON.stringify(JSON.parse(compile(request)))));
