pragma solidity ^0.8.4;

contract ProfitThrone {
    address payable public topInvestor;
    address payable public promoter;
    uint256 public investment;
    uint256 public payoutTime;

    event Doubled(address investor, uint256 roi);

    constructor() {
        promoter = payable(msg.sender);
        payoutTime = block.timestamp + 4 days;
    }

    function doubler() external payable {
        require(block.timestamp < payoutTime, "over");
        require(msg.value >= 0.01 ether && msg.value >= (investment * 115) / 100, "low");
        address payable earlierInvestor = topInvestor;
        uint256 profit = investment;
        topInvestor = payable(msg.sender);
        investment = msg.value;
        if (profit > 0) earlierInvestor.transfer(profit);
        emit Doubled(msg.sender, msg.value);
    }

    function payout() external {
        require(block.timestamp >= payoutTime && investment > 0, "open");
        address payable earner = promoter;
        promoter = topInvestor;
        investment = 0;
        earner.transfer(address(this).balance);
    }
}
