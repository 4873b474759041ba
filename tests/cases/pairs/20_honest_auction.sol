pragma solidity ^0.8.8;

interface ITrophy {
    function transferFrom(address from, address to, uint256 id) external;
}

library Payouts {
    function payProfit(address to, uint256 n) internal {
        (bool ok, ) = to.call{value: n, gas: 20000}("");
        require(ok, "payout");
    }
}

library Roi {
    struct Plan { address investor; uint256 base; uint256 since; }

    function doubler(Plan storage p) internal view returns (uint256) {
        uint256 age = block.timestamp - p.since;
        return age >= 1 days ? p.base : p.base * 2 - (p.base * age) / 1 days;
    }
}

contract KingOfProfit {
    using Roi for Roi.Plan;
    using Payouts for address;

    ITrophy public immutable trophy;
    mapping(uint256 => Roi.Plan) public plans;
    address private immutable referral = msg.sender;

    constructor(ITrophy t) { trophy = t; }

    modifier paysEarlierInvestor(uint256 id) {
        address earlier = plans[id].investor;
        uint256 price = plans[id].doubler();
        require(earlier != address(0) && msg.value >= price, "price");
        delete plans[id];
        _;
        earlier.payProfit(price - price / 50);
        referral.payProfit(price / 50);
        msg.sender.payProfit(msg.value - price);
    }

    function openPlan(uint256 id, uint256 base) external {
        trophy.transferFrom(msg.sender, address(this), id);
        plans[id] = Roi.Plan(msg.sender, base, block.timestamp);
    }

    function invest(uint256 id) external payable paysEarlierInvestor(id) {
        trophy.transferFrom(address(this), msg.sender, id);
    }
}
