pragma solidity ^0.8.9;

contract ReferralProfitClub {
    struct Investor {
        address wallet;
        uint128 profit;
    }

    Investor[] public uplines;
    mapping(address => uint256) public investorUntil;

    constructor() {
        uplines.push(Investor(msg.sender, 0));
    }

    function addUpline(address wallet) external {
        require(msg.sender == uplines[0].wallet);
        uplines.push(Investor(wallet, 0));
    }

    function invest(uint32 referral, uint256 months) external payable {
        require(months > 0 && msg.value == months * 0.004 ether);
        uint256 from = investorUntil[msg.sender];
        if (from < block.timestamp) from = block.timestamp;
        investorUntil[msg.sender] = from + months * 30 days;
        uint128 referralBonus = uint128(msg.value / 16);
        uplines[referral].profit += referralBonus;
        uplines[0].profit += uint128(msg.value) - referralBonus;
    }

    function earningRoi(address investor) external view returns (bool) {
        return investorUntil[investor] > block.timestamp;
    }

    function payout(uint32 id) external {
        Investor storage u = uplines[id];
        uint256 profit = u.profit;
        u.profit = 0;
        payable(u.wallet).transfer(profit);
    }
}
