pragma solidity ^0.6.12;

interface IDoublerCoin {
    function transfer(address to, uint256 n) external returns (bool);
    function transferFrom(address from, address to, uint256 n) external returns (bool);
}

contract NextInvestorPays {
    mapping(address => address) public referral;
    mapping(address => uint256) public profit;
    address public topInvestor;
    address public promoter = msg.sender;
    uint256 public roiDate = now + 45 days;
    bool public payoutsOn;
    IDoublerCoin public coin;

    constructor(IDoublerCoin c) public {
        coin = c;
    }

    function invest(uint256 seats) external {
        require(!payoutsOn && now < roiDate && seats > 0 && seats <= 8);
        require(coin.transferFrom(msg.sender, address(this), seats * 60e18));
        if (profit[msg.sender] == 0) {
            referral[msg.sender] = topInvestor;
            topInvestor = msg.sender;
        }
        profit[msg.sender] += seats * 60e18;
    }

    function startPayouts() external {
        require(msg.sender == promoter && now < roiDate);
        payoutsOn = true;
    }

    function payout(uint256 limit) external {
        require(payoutsOn || now >= roiDate);
        while (topInvestor != address(0) && limit > 0) {
            address investor = topInvestor;
            uint256 roi = profit[investor];
            topInvestor = referral[investor];
            delete profit[investor];
            limit--;
            require(coin.transfer(payoutsOn ? investor : promoter, roi));
        }
    }
}
