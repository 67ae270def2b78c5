import dgl
import torch


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = dgl.nn.SAGEConv(5, 2, "mean")

    def forward(self, block, x):
        block.srcdata["x"] = x
        block.update_all(
            lambda edges: {"m": edges.src["x"]},
            lambda nodes: {"sum": nodes.mailbox["m"].sum(1)},
            lambda nodes: {"sum": nodes.data["sum"] * 2},
        )
        return self.conv(block, x) + block.dstdata["sum"][:, :2]


torch.manual_seed(0)
nodes = torch.arange(12)
graph = dgl.graph((nodes, nodes.roll(1)))
graph.ndata["features"] = torch.randn(12, 5)
model = Net()
optimizer = torch.optim.SGD(model.parameters(), 0.1)
sampler = dgl.dataloading.NeighborSampler([2])
for _, _, (block,) in dgl.dataloading.DataLoader(graph, nodes, sampler, batch_size=4):
    loss = model(block, block.srcdata["features"]).square().sum()
    loss.backward()
    optimizer.step()
    print(loss.item().hex())
