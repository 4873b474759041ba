pragma solidity ^0.8.21;

interface IProfitToken {
    function transfer(address to, uint256 n) external returns (bool);
    function transferFrom(address from, address to, uint256 n) external returns (bool);
}

contract StableDoublerLine {
    struct Investor {
        address wallet;
        uint256 invested;
    }

    IProfitToken public immutable token;
    address public immutable promoter = msg.sender;
    uint256 public immutable payoutTime = block.timestamp + 3 days;
    Investor[] public line;
    uint256 public leader;
    uint256 public roi;
    address public crownedInvestor;

    constructor(IProfitToken t) {
        token = t;
    }

    function invest(uint256 n) external returns (uint256 id) {
        require(block.timestamp < payoutTime && n >= 10e6, "closed");
        require(token.transferFrom(msg.sender, address(this), n), "pay");
        id = line.length;
        line.push(Investor(msg.sender, n));
        if (id == 0) {
            roi = 10e6;
        } else if (n > line[leader].invested) {
            roi = line[leader].invested;
            leader = id;
        } else if (n > roi) {
            roi = n;
        }
    }

    function payout(uint256 id) external {
        Investor memory v = line[id];
        require(block.timestamp >= payoutTime && v.invested > 0, "wait");
        delete line[id];
        uint256 profit = v.invested;
        if (id == leader) {
            crownedInvestor = v.wallet;
            profit -= roi;
            require(token.transfer(promoter, roi), "pay");
        }
        require(token.transfer(v.wallet, profit), "pay");
    }
}
