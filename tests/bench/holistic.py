"""Does with HolisticTraceAnalysis what kernscope's commands of the same names do.

usage: holistic.py report TRACE...     one trace for each rank
       holistic.py compare BEFORE AFTER
"""

import sys

from hta.common.trace import Trace
from hta.trace_analysis import TraceAnalysis
from hta.trace_diff import TraceDiff


def report(*paths):
    analysis = TraceAnalysis(trace_files=dict(enumerate(paths)), trace_dir=".")
    print(analysis.get_temporal_breakdown(visualize=False))
    print(analysis.get_gpu_kernel_breakdown(visualize=False))
    print(analysis.get_idle_time_breakdown(visualize=False))


def compare(before, after):
    traces = [Trace(trace_files={0: path}, trace_dir=".") for path in (before, after)]
    print(TraceDiff.compare_traces(*traces))


if __name__ == "__main__":
    {"report": report, "compare": compare}[sys.argv[1]](*sys.argv[2:])
