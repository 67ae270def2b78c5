"""Runs the cells of a JSON list in an ordinary Jupyter kernel, and prints what each showed."""

import json
import sys

from jupyter_client.manager import KernelManager

manager = KernelManager(transport="ipc")
manager.start_kernel()
client = manager.client()
client.start_channels()
client.wait_for_ready(300)


def run(cell):
    shown = {"stream": "", "html": "", "error": ""}

    def take(message):
        content = message["content"]
        shown["stream"] += content.get("text", "")
        shown["html"] += content.get("data", {}).get("text/html", "")
        shown["error"] += content.get("ename", "")
        if "interrupt me" in content.get("text", ""):
            manager.interrupt_kernel()

    client.execute_interactive(cell, output_hook=take, timeout=300, stop_on_error=False)
    return shown


try:
    print(json.dumps([run(cell) for cell in json.loads(sys.argv[1])]))
finally:
    client.stop_channels()
    manager.shutdown_kernel()
