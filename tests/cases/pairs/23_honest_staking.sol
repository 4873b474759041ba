pragma solidity ^0.8.6;

interface IEggs {
    function transfer(address to, uint256 n) external returns (bool);
    function transferFrom(address from, address to, uint256 n) external returns (bool);
}

library Hatchery {
    struct Investor { uint256 miners; uint256 profit; uint256 lastHatch; }

    function hatch(Investor storage v, uint256 roi) internal {
        v.profit += (v.miners * roi * (block.timestamp - v.lastHatch)) / 1 days;
        v.lastHatch = block.timestamp;
    }

    function harvest(Investor storage v, uint256 cap) internal returns (uint256 n) {
        n = v.profit > cap ? cap : v.profit;
        v.profit -= n;
    }
}

contract EggDoublerMine {
    using Hatchery for Hatchery.Investor;

    IEggs public immutable eggs;
    uint256 public constant DAILY_ROI = 3;
    uint256 public payoutPool;
    mapping(address => Hatchery.Investor) public investors;

    constructor(IEggs e) { eggs = e; }

    modifier hatched() {
        investors[msg.sender].hatch(DAILY_ROI);
        _;
    }

    function seedMarket(uint256 n) external {
        require(eggs.transferFrom(msg.sender, address(this), n));
        payoutPool += n;
    }

    function invest() external payable hatched {
        investors[msg.sender].miners += msg.value;
    }

    function sellMiners(uint256 n) external hatched {
        investors[msg.sender].miners -= n;
        payable(msg.sender).transfer(n);
    }

    function payout() external hatched {
        uint256 n = investors[msg.sender].harvest(payoutPool);
        payoutPool -= n;
        require(eggs.transfer(msg.sender, n));
    }
}
