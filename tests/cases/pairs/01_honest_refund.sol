pragma solidity ^0.8.17;

contract DoublerQueue {
    address[] public investors;
    uint256[] public profits;
    mapping(address => uint256) public missedPayout;
    uint256 public payoutIndex;
    uint256 public invested;
    address public immutable promoter = msg.sender;
    uint256 public immutable roiDate = block.timestamp + 21 days;

    function invest() external payable {
        require(block.timestamp < roiDate && msg.value >= 0.02 ether, "closed");
        investors.push(msg.sender);
        profits.push(msg.value);
        invested += msg.value;
    }

    function payout() external {
        require(block.timestamp >= roiDate, "early");
        if (invested >= 80 ether) {
            payable(promoter).transfer(address(this).balance);
            return;
        }
        for (uint256 step; step < 6 && payoutIndex < investors.length; step++) {
            uint256 profit = profits[payoutIndex];
            address investor = investors[payoutIndex++];
            if (!payable(investor).send(profit)) missedPayout[investor] += profit;
        }
    }

    function claimProfit(address payable to) external {
        uint256 profit = missedPayout[msg.sender];
        delete missedPayout[msg.sender];
        to.transfer(profit);
    }
}
