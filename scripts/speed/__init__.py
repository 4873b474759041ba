"""The parts of `benchmark.py`. Each takes the folder of data and a scratch folder."""
