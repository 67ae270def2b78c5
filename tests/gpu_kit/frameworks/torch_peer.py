"""Lets torch.profiler say which kernels a piece of work launches."""

import collections
import json

import torch


def profiler():
    return torch.profiler.profile(activities=torch.profiler.supported_activities())


def launches_in(run, trace_path):
    with profiler() as profile:
        run()
    profile.export_chrome_trace(trace_path)
    with open(trace_path) as file:
        events = json.load(file)["traceEvents"]
    seen = collections.Counter(event["name"] for event in events if event.get("cat") == "kernel")
    # The empty text is in every name, and so stands for the total.
    return {text: sum(n for name, n in seen.items() if text in name) for text in ["", *seen]}
