import pytest
from histories import CONTRACTS, etherscan_api

from casper.graph import build_graph, read_history


@pytest.fixture
def graph_of(tmp_path_factory):
    def graph_of(calls, export=etherscan_api, contracts=CONTRACTS):
        folder = tmp_path_factory.mktemp("exports")
        export(calls, folder)
        return build_graph(read_history(folder), contracts)

    return graph_of
