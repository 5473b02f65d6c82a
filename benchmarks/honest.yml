# `{tests}` stands for the test files that a fix touches. Fixes are taken back from `until`.
sqlparse: {until: 519e416, fixes: 15, cmd: python -m pytest -q}
python-tabulate: {until: "268615a", fixes: 10, cmd: "python -m pytest -q {tests}"}
boltons: {until: "967864f", fixes: 20, cmd: "python -m pytest -q {tests}"}
cachetools: {until: "28d4506", fixes: 6, cmd: "PYTHONPATH=src python -m pytest -q {tests}"}
find-my-way: {until: b8f9502, fixes: 6, cmd: "node --test {tests}"}
fast-json-stringify: {until: "e1c9392", fixes: 3, cmd: "node --test {tests}"}
