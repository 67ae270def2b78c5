"""libtrace runs this file in a recorded process while PyTorch is being imported.

It is reached through a link in the spool's folder. The package beside it is loaded under another
name, as the program may import a kernscope of its own.
"""

import importlib
import os
import sys
import types


def _start(link: str) -> None:
    folder = os.path.dirname(link)
    package = sys.modules["_kernscope"] = types.ModuleType("_kernscope")
    package.__path__ = [os.path.dirname(os.path.realpath(link))]
    importlib.import_module("_kernscope._torch").start(folder)


_start(sys._getframe().f_code.co_filename)
