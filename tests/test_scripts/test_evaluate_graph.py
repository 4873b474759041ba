import evaluate_graph
import pytest
from labelled_graphs import write_histories


def test_the_table_resumes_after_a_stop(tmp_path, monkeypatch, capsys):
    (tmp_path / "graph").mkdir()
    write_histories(tmp_path / "graph")
    seeds, measure = [], evaluate_graph.cross_validate

    def stopping(data, method, split, seed):
        seeds.append(seed)
        if len(seeds) == 2:
            raise KeyboardInterrupt
        return measure(data, method, split, seed)

    monkeypatch.setattr(evaluate_graph, "cross_validate", stopping)
    monkeypatch.setattr(evaluate_graph, "_RANDOM", ["svm"])
    with pytest.raises(KeyboardInterrupt):
        evaluate_graph.Experiments(tmp_path, tmp_path).random()
    evaluate_graph.Experiments(tmp_path, tmp_path).random()
    assert seeds == [0, 1, 1, 2] and "| F1 | 1.000 |" in capsys.readouterr().out
