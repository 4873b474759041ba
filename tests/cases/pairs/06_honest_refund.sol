pragma solidity ^0.8.19;

contract HourglassDividends {
    mapping(address => uint256) public investorShares;
    mapping(address => uint256) public dividends;
    uint256 public supply;
    uint256 public immutable roiDeadline = block.timestamp + 30 days;
    address public immutable promoter = msg.sender;
    bool public profitable;

    function doublerPrice(uint256 from, uint256 n) public pure returns (uint256) {
        uint256 early = from >= 20000 ? 0 : 20000 - from;
        if (early > n) early = n;
        return early * 1e15 + (n - early) * 125e13;
    }

    function invest(uint256 n) external payable {
        require(block.timestamp < roiDeadline, "closed");
        uint256 cost = doublerPrice(supply, n);
        require(n > 0 && msg.value >= cost, "price");
        investorShares[msg.sender] += n;
        dividends[msg.sender] += cost;
        supply += n;
        if (supply >= 50000) profitable = true;
        if (msg.value > cost) payable(msg.sender).transfer(msg.value - cost);
    }

    function sellForProfit() external {
        require(block.timestamp >= roiDeadline && !profitable, "locked");
        uint256 payout = dividends[msg.sender];
        supply -= investorShares[msg.sender];
        delete investorShares[msg.sender];
        delete dividends[msg.sender];
        payable(msg.sender).transfer(payout);
    }

    function referralPayout() external {
        require(profitable && msg.sender == promoter, "denied");
        payable(promoter).transfer(address(this).balance);
    }
}
