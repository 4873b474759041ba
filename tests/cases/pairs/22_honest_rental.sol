pragma solidity ^0.8.25;

library RoiCurve {
    function doubler(uint256 day) internal pure returns (uint256) {
        return day % 7 == 1 || day % 7 == 2 ? 0.08 ether : 0.04 ether;
    }
}

abstract contract DividendLedger {
    struct Investor { uint256 shares; uint256 roiMark; uint256 profit; }

    mapping(address => Investor) public investors;
    uint256 internal profitPerShare;

    modifier accrues(address who) {
        Investor storage v = investors[who];
        v.profit += v.shares * (profitPerShare - v.roiMark);
        v.roiMark = profitPerShare;
        _;
    }

    modifier paysDividends() {
        _;
        profitPerShare += msg.value / 1000;
    }
}

contract ProofOfProfit is DividendLedger {
    using RoiCurve for uint256;

    mapping(uint256 => address) public investorOfDay;

    constructor() {
        investors[msg.sender].shares = 1000;
    }

    function invest(uint256 day) external payable paysDividends {
        require(day > block.timestamp / 1 days && investorOfDay[day] == address(0), "taken");
        require(msg.value == day.doubler(), "price");
        investorOfDay[day] = msg.sender;
    }

    function hasRoi(address who) external view returns (bool) {
        return investorOfDay[block.timestamp / 1 days] == who;
    }

    function referral(address to, uint256 n) external accrues(msg.sender) accrues(to) {
        investors[msg.sender].shares -= n;
        investors[to].shares += n;
    }

    function payout() external accrues(msg.sender) {
        uint256 n = investors[msg.sender].profit;
        investors[msg.sender].profit = 0;
        payable(msg.sender).transfer(n);
    }
}
