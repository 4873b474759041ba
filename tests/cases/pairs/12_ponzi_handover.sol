pragma solidity ^0.8.24;

interface IStore {
    function transfer(address to, uint256 n) external returns (bool);
    function transferFrom(address from, address to, uint256 n) external returns (bool);
}

contract MutexHistory {
    error Mismatch();

    IStore public immutable store;
    address[] public history;
    uint256 public nonce = 20e6;
    mapping(address => uint256) public outbox;

    constructor(IStore s) {
        store = s;
        history.push(msg.sender);
    }

    function checkout(uint256 expected) external {
        uint256 n = nonce;
        if (n != expected) revert Mismatch();
        outbox[history[history.length - 1]] += n - n / 20;
        outbox[history[0]] += n / 20;
        history.push(msg.sender);
        nonce = n + n / 2;
        if (!store.transferFrom(msg.sender, address(this), n)) revert Mismatch();
    }

    function sync() external {
        uint256 n = outbox[msg.sender];
        delete outbox[msg.sender];
        if (!store.transfer(msg.sender, n)) revert Mismatch();
    }
}
