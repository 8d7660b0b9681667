"""Huge pages for fine-tuning on a CPU.

On a CPU, XLA allocates gigabytes of activations anew for each step, and faulting them in as small
pages takes a third of the step. glibc reads the setting only when a process starts.
"""

import logging
import os
import sys

HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}

_log = logging.getLogger(__name__)


def restart_with_huge_pages() -> None:
    """Replace this process. A user's own GLIBC_TUNABLES, even an empty one, stands."""
    if sys.platform == "linux" and not HUGE_PAGES.keys() & os.environ.keys():
        _log.info("Restarting with huge pages, which speed up fine-tuning on a CPU.")
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | HUGE_PAGES)
