pragma solidity ^0.8.13;

contract DailyRoiBank {
    struct Investor {
        uint256 invested;
        uint256 mark;
        uint256 profit;
    }

    mapping(address => Investor) public investors;
    uint256 public roiIndex;
    uint256 public lastPayout = block.timestamp;
    uint256 public totalInvested;
    uint256 public profitPool;
    address public immutable promoter = msg.sender;

    function boostProfit() external payable {
        require(msg.sender == promoter);
        _compound();
        profitPool += msg.value;
    }

    function invest() external payable {
        _compound().invested += msg.value;
        totalInvested += msg.value;
    }

    function payout(uint256 principal) external {
        Investor storage v = _compound();
        v.invested -= principal;
        totalInvested -= principal;
        uint256 n = v.profit + principal;
        v.profit = 0;
        payable(msg.sender).transfer(n);
    }

    function _compound() private returns (Investor storage v) {
        if (totalInvested > 0) {
            uint256 roi = (totalInvested * (block.timestamp - lastPayout) * 6) / (100 * 365 days);
            if (roi > profitPool) roi = profitPool;
            profitPool -= roi;
            roiIndex += (roi * 1e18) / totalInvested;
        }
        lastPayout = block.timestamp;
        v = investors[msg.sender];
        v.profit += (v.invested * (roiIndex - v.mark)) / 1e18;
        v.mark = roiIndex;
    }
}
