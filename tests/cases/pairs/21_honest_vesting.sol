pragma solidity ^0.8.23;

library RoiMath {
    struct Investor { uint128 invested; uint128 paidProfit; uint64 since; }

    function profit(Investor memory v) internal view returns (uint256) {
        return (uint256(v.invested) * roi((block.number - v.since) / 216000)) / 1000 - v.paidProfit;
    }

    function roi(uint256 months) internal pure returns (uint256) {
        if (months < 12) return 0;
        return months >= 42 ? 1000 : 250 + (months - 12) * 25;
    }
}

abstract contract AutoPayout {
    using RoiMath for RoiMath.Investor;

    mapping(address => RoiMath.Investor) public investors;

    modifier paysProfit(address investor) {
        uint256 n = investors[investor].profit();
        investors[investor].paidProfit += uint128(n);
        _;
        if (n != 0) payable(investor).transfer(n);
    }
}

contract MonthlyRoiForever is AutoPayout {
    address payable private immutable promoter = payable(msg.sender);

    modifier onlyPromoter() {
        require(msg.sender == promoter);
        _;
    }

    function invest(address referral) external payable onlyPromoter {
        require(investors[referral].invested == 0);
        investors[referral] = RoiMath.Investor(uint128(msg.value), 0, uint64(block.number));
    }

    function endDoubler(address investor) external onlyPromoter paysProfit(investor) {
        uint256 rest = investors[investor].invested - investors[investor].paidProfit;
        delete investors[investor];
        promoter.transfer(rest);
    }

    function payout() external paysProfit(msg.sender) {}
}
