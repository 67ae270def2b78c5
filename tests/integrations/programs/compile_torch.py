"""What PyTorch compiles, scripts and exports: no profiler or annotation may change it."""

import importlib.util
import warnings

import kernscope
import torch


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = torch.nn.Linear(3, 2)

    def forward(self, x):
        return self.linear(x).relu()


class Marked(Net):
    @kernscope.phase("marked")
    def forward(self, x):
        return torch.relu(self.linear(x))


@kernscope.phase
def doubled(x):
    return torch.add(x, x)


def graphs_of(function, *arguments):
    """Their inputs, after calls with three numbers of rows."""
    graphs = []

    def backend(graph, inputs):
        graphs.append([type(each).__name__ for each in inputs])
        return graph

    compiled = torch.compile(function, backend=backend, fullgraph=True, dynamic=True)
    return [compiled(torch.ones(rows, 3), *arguments).sum().item() for rows in (5, 6, 7)], graphs


def main():
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    rows = torch.ones(4, 3)
    print(torch.jit.script(doubled)(rows), torch.jit.script(Marked())(rows))
    for function in (Net(), Marked(), doubled):
        print(graphs_of(function))
    for _ in range(10):  # More than torch.compile keeps for one function.
        names = {}
        exec(compile("def add(x): return x + 1", __file__, "exec"), names)
        torch.compile(kernscope.phase(names["add"]), backend="eager", fullgraph=True)(rows)
    in_place = Net()
    in_place.compile(backend="aot_eager", fullgraph=True, dynamic=True)
    in_place(rows).sum().backward()
    print(in_place.linear.weight.grad)
    for strict in (True, False):
        shapes = ({0: torch.export.Dim("rows")},)
        exported = torch.export.export(Net(), (rows,), dynamic_shapes=shapes, strict=strict)
        print(exported.module()(torch.ones(9, 3)).shape)
    if importlib.util.find_spec("torch_geometric"):
        layer = importlib.import_module("torch_geometric.nn").SAGEConv(3, 2)
        print(graphs_of(layer, torch.tensor([[0, 1, 2, 3], [1, 2, 3, 0]])))
    doubled(torch.ones(17))


main()
