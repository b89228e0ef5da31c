"""Readers for tables and instrument files."""

from fdagui.plugin import Method, hookimpl
from fdagui_builtin.readers.arrays import MatReader, NumpyReader
from fdagui_builtin.readers.jcamp import JcampReader
from fdagui_builtin.readers.opus import OpusReader
from fdagui_builtin.readers.spa import SpaReader
from fdagui_builtin.readers.spc import SpcReader
from fdagui_builtin.readers.table import TableReader
from fdagui_builtin.readers.wdf import WdfReader


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [
        TableReader,
        JcampReader,
        SpcReader,
        OpusReader,
        SpaReader,
        WdfReader,
        MatReader,
        NumpyReader,
    ]
