# For each project: a fix from its history, and one fault to put into the fixed tree.
markupsafe:
  has: Python, a C extension
  fix: 8cb1691
  fault: [src/markupsafe/_speedups.c, "'4'", "'5'"]
humanize:
  has: Python, a version from tags, tox
  fix: 823ad60
  fault: [src/humanize/filesize.py, exp += 1, exp += 0]
referencing:
  has: Python, a submodule, a version from tags
  fix: 1357a73
  fault: [referencing/jsonschema.py, '"propertyNames"', '"propertyName"']  # only the submodule tests it
pgspecial:
  has: Python, PostgreSQL
  fix: 25a8e15
  edit: "env: {LANG: en_US.UTF-8}"  # two of its tests fail without it
  fault: [pgspecial/dbcommands.py, "THEN 'table'", "THEN 'tables'"]
sqlparse:
  has: Python, dependency groups
  fix: f66d12c
  fault: [sqlparse/sql.py, dot_idx = idx, dot_idx = 0]
find-my-way:
  has: JavaScript
  fix: b7b5657
  fault: [index.js, "?? ''", "?? null"]
sourcemaps:
  has: TypeScript, a monorepo
  fix: 84a2dd3
  fault: [packages/sourcemap-codec/src/vlq.ts, ">>>= 5", ">>>= 4"]
uuid:
  has: Go
  fix: a2b2b32
  fault: [version7.go, "0x70 |", "0x60 |"]
