"""Built-in analyses."""

from fdagui.plugin import Method, hookimpl
from fdagui_builtin.analyses.cluster import Cluster
from fdagui_builtin.analyses.differ import Differ
from fdagui_builtin.analyses.explore import Explore


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [Explore, Cluster, Differ]
