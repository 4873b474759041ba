pragma solidity ^0.8.10;

interface IPayoutToken {
    function transfer(address to, uint256 n) external returns (bool);
    function transferFrom(address from, address to, uint256 n) external returns (bool);
}

contract ReferralMatrixRoi {
    IPayoutToken public token;
    address public roiOracle;
    address[] public investors;
    mapping(address => address) public upline;
    uint256 public profitPool;

    constructor(IPayoutToken t, address oracle) {
        token = t;
        roiOracle = oracle;
    }

    function invest(address referral) external {
        require(investors.length < 64, "full");
        if (upline[msg.sender] == address(0) && referral != msg.sender) upline[msg.sender] = referral;
        uint256 bonus = upline[msg.sender] == address(0) ? 0 : 5e17;
        investors.push(msg.sender);
        profitPool += 25e18 - bonus;
        require(token.transferFrom(msg.sender, address(this), 25e18), "pay");
        if (bonus > 0) require(token.transfer(upline[msg.sender], bonus), "bonus");
    }

    function payout(uint256 doublerSeed) external {
        require(msg.sender == roiOracle && investors.length == 64, "wait");
        address investor = investors[doublerSeed % investors.length];
        uint256 profit = profitPool;
        profitPool = 0;
        delete investors;
        require(token.transfer(investor, profit), "payout");
    }
}
