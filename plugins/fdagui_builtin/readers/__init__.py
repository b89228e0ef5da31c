"""Readers for tables and instrument files."""

from fdagui.plugin import Method, hookimpl
from fdagui_builtin.readers.arrays import NumpyReader
from fdagui_builtin.readers.asd import AsdReader
from fdagui_builtin.readers.asp import AspReader
from fdagui_builtin.readers.jcamp import JcampReader
from fdagui_builtin.readers.matlab import MatReader
from fdagui_builtin.readers.opus import OpusReader
from fdagui_builtin.readers.r_data import RReader
from fdagui_builtin.readers.recordings import C3dReader, EdfReader, TrcReader
from fdagui_builtin.readers.series import ArffReader, TsReader
from fdagui_builtin.readers.sp import SpReader
from fdagui_builtin.readers.spa import SpaReader
from fdagui_builtin.readers.spc import SpcReader
from fdagui_builtin.readers.table import TableReader
from fdagui_builtin.readers.wdf import WdfReader
from fdagui_builtin.readers.xrdml import XrdmlReader


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [
        TableReader,
        JcampReader,
        SpcReader,
        OpusReader,
        SpaReader,
        WdfReader,
        SpReader,
        AsdReader,
        AspReader,
        XrdmlReader,
        EdfReader,
        C3dReader,
        TrcReader,
        TsReader,
        ArffReader,
        MatReader,
        NumpyReader,
        RReader,
    ]
