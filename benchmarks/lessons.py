"""Each worked notebook's running time and its kernel's peak memory, on one core. Linux only."""

import os
import time

import nbformat
from nbclient import NotebookClient

from mdcourse.catalogue import lesson_names
from mdcourse.classroom.sample import answered

PEAK = "print(next(line for line in open('/proc/self/status') if line.startswith('VmHWM')).split()[1])"

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
for lesson in lesson_names():
    notebook = answered(lesson)
    notebook.cells.append(nbformat.v4.new_code_cell(PEAK))
    start = time.perf_counter()
    NotebookClient(notebook, extra_arguments=["--IPKernelApp.log_level=CRITICAL"]).execute()
    megabytes = int(notebook.cells[-1].outputs[0].text) / 1024
    print(f"{lesson:<32} {time.perf_counter() - start:5.1f} s {megabytes:5.0f} MB", flush=True)
