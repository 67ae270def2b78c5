"""The corners of plain PyTorch. It prints what --annotate must not change."""

import sys
import warnings

import torch


class Broken(torch.nn.Module):
    """torch.compile needs two graphs for it."""

    def __init__(self):
        super().__init__()
        self.first, self.second = torch.nn.Linear(3, 4), torch.nn.Linear(4, 2)

    def forward(self, x):
        x = self.first(x)
        torch._dynamo.graph_break()
        return self.second(x)


def compile_model_and_step():
    graphs = []

    def backend(graph, _):
        graphs.append(len(graph.graph.nodes))
        return graph

    model = Broken()
    model.second.register_forward_hook(lambda module, given, result: result * 2)
    compiled = torch.compile(model, backend=backend)
    step = torch.compile(torch.optim.SGD(model.parameters(), 0.1).step, backend=backend)
    for _ in range(3):
        loss = compiled(torch.ones(5, 3)).sum()
        loss.backward()
        step()
    whole = torch.compile(torch.nn.Sequential(model.second), backend=backend, fullgraph=True)
    print(loss.item().hex(), whole(torch.ones(4)).tolist(), graphs)


def main():
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    print(getattr(sys, "customized", None))
    model = torch.nn.Sequential(torch.nn.Linear(3, 2), torch.nn.ReLU())
    try:
        model(torch.ones(7))
    except RuntimeError as error:
        print(error)
    rows = torch.ones(10, 3)
    for x in torch.utils.data.DataLoader(rows, 5, num_workers=1, multiprocessing_context="spawn"):
        model(x).sum().backward()
    for made in (torch.jit.script(model), torch.jit.trace(model[0], x)):
        print(made(x).tolist())
    print(torch.fx.symbolic_trace(Broken().first).code)
    with torch.profiler.profile() as profile:
        torch.mm(x, x.T)
    print("aten::mm" in [event.name for event in profile.events()])
    torch.ones(11, 13).relu()
    compile_model_and_step()


if __name__ == "__main__":
    main()
