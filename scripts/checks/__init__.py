"""Checks of `dfg` and `solidity_aug` against solc and an EVM."""
