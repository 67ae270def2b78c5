"""Trains a small GNN, and prints what --annotate must not change."""

import copy
import pickle

import torch
from torch_geometric.data import Data
from torch_geometric.loader import NodeLoader
from torch_geometric.nn import GCNConv, SAGEConv
from torch_geometric.sampler import BaseSampler, SamplerOutput


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.convs = torch.nn.ModuleList([GCNConv(5, 7), SAGEConv(7, 2)])

    def forward(self, x: torch.Tensor, edges: torch.Tensor):
        for conv in self.convs:
            x = conv(x, edges).tanh()
        return x


class WholeRing(BaseSampler):
    """PyG's own samplers need a compiled add-on."""

    def sample_from_nodes(self, seeds):
        nodes = torch.arange(12)
        return SamplerOutput(nodes, nodes, nodes.roll(1), None, metadata=(seeds.input_id, None))

    edge_permutation = sample_from_edges = None


def count_graphs(model, *inputs):
    graphs = []
    compiled = torch.compile(model, backend=lambda graph, _: graphs.append(1) or graph)
    return [compiled(*inputs).sum().item() for _ in range(2)], len(graphs)


torch.manual_seed(0)
ring = torch.stack([torch.arange(12), torch.arange(12).roll(1)])
data = Data(x=torch.randn(12, 5), edge_index=ring, y=torch.arange(12) % 2)
model = Net()
optimizer = torch.optim.Adam(model.parameters())
schedule = torch.optim.lr_scheduler.StepLR(optimizer, 1)
loader = NodeLoader(data, WholeRing(), batch_size=4, num_workers=1, multiprocessing_context="fork")
for batch in loader:
    optimizer.zero_grad()
    loss = torch.nn.functional.cross_entropy(model(batch.x, batch.edge_index), batch.y)
    loss.backward()
    optimizer.step()
    schedule.step()
    print(loss.item().hex())

print(sorted(vars(model.convs[0])), b"kernscope" in pickle.dumps(model))
with torch.no_grad():
    print(torch.jit.script(copy.deepcopy(model.convs[0]))(data.x, ring).sum().item())
    print(count_graphs(pickle.loads(pickle.dumps(model.convs[1])), torch.ones(12, 7), ring))
