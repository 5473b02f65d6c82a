"""What the simulated issues ask for."""

from tests.support import shop
from tests.support.features import graph, note, task

# B needs A's work, and C shares A's file. So B and C may run at once, and nothing else may.
GRAPH = graph(note("A"), note("B", after=["A"]), task("C", "A.txt", "test -s A.txt"))
SPECS = {"task": shop.SPEC, "graph": GRAPH}
