"""MVCG-SPS (Jiang and Tsai 2025). `docs/graph-detectors.md` says which parts are our reconstruction."""
