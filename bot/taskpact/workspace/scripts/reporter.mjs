// A reporter for `node --test` that prints nothing, and writes JUnit XML to the pipe beside it.
import { writeFileSync } from "node:fs";
import { relative } from "node:path";

const quoted = (text) =>
  `"${String(text).replace(/[^ !#-%'-;=?-~\u00a0-\ud7ff]/gu, (char) =>
    char < " " || /^[\ud800-\udfff\ufffe\uffff]$/.test(char) ? " " : `&#${char.codePointAt(0)};`)}"`;

export default async function* report(events) {
  const cases = [];
  const above = [];
  for await (const { type, data } of events) {
    if (type === "test:start") above.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    const file = relative(process.cwd(), (data.file ?? "").replace(/^file:\/\//, "") || ".");
    // A file is listed as a test of its own if it has none, or if it failed as a whole.
    const whole = data.nesting === 0 && relative(process.cwd(), data.name) === file;
    if (data.details?.type === "suite" || (whole && type === "test:pass")) continue;
    const error = data.details?.error?.cause ?? data.details?.error;
    let result = "";
    if (whole) result = '<error message="collection failure"/>';
    else if (data.skip || data.todo) result = "<skipped/>";
    else if (type === "test:fail") result = `<failure message=${quoted(`${error?.name}: ${error?.message}`.slice(0, 500))}/>`;
    const name = [...above.slice(0, data.nesting), data.name].join(" > ");
    cases.push(`<testcase file=${quoted(file)} name=${quoted(name)}>${result}</testcase>`);
  }
  writeFileSync(new URL("junit.xml", import.meta.url), `<testsuite>${cases.join("\n")}</testsuite>`);
}
