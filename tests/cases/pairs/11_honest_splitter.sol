pragma solidity ^0.8.15;

interface IRoiToken {
    function transfer(address to, uint256 n) external returns (bool);
    function transferFrom(address from, address to, uint256 n) external returns (bool);
}

contract InvestorProfitCascade {
    struct Investor {
        address wallet;
        uint96 roi;
    }

    IRoiToken private immutable token;
    address private immutable promoter = msg.sender;
    Investor[] public investors;
    mapping(bytes32 => uint256) public invested;

    constructor(address t, address[] memory wallets, uint96[] memory roi) {
        token = IRoiToken(t);
        uint256 sum;
        for (uint256 i; i < wallets.length; ++i) {
            investors.push(Investor(wallets[i], roi[i]));
            sum += roi[i];
        }
        require(sum <= 10000);
    }

    function invest(bytes32 referralCode, uint256 amount) external {
        require(token.transferFrom(msg.sender, address(this), amount));
        invested[referralCode] += amount;
        uint256 profit = amount;
        for (uint256 i; i < investors.length; ++i) {
            Investor memory v = investors[i];
            uint256 payout = (amount * v.roi) / 10000;
            profit -= payout;
            require(token.transfer(v.wallet, payout));
        }
        if (profit > 0) require(token.transfer(promoter, profit));
    }
}
