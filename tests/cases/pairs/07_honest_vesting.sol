pragma solidity ^0.8.7;

contract ProfitMiner {
    mapping(address => uint256) public miners;
    mapping(address => uint256) public lastPayout;
    mapping(address => uint256) public roiEnd;
    address payable private promoter = payable(msg.sender);

    function profitOf(address investor) public view returns (uint256) {
        uint256 t = block.timestamp < roiEnd[investor] ? block.timestamp : roiEnd[investor];
        return miners[investor] * (t - lastPayout[investor]);
    }

    function hireMiners(address investor, uint256 period) external payable {
        require(msg.sender == promoter && roiEnd[investor] == 0 && period >= 90 days);
        miners[investor] = msg.value / period;
        lastPayout[investor] = block.timestamp;
        roiEnd[investor] = block.timestamp + period;
        promoter.transfer(msg.value % period);
    }

    function stopDoubler(address investor) external {
        require(msg.sender == promoter);
        uint256 rest = miners[investor] * (roiEnd[investor] - block.timestamp);
        roiEnd[investor] = block.timestamp;
        promoter.transfer(rest);
    }

    function sellEggs() external {
        uint256 profit = profitOf(msg.sender);
        require(profit > 0);
        lastPayout[msg.sender] += profit / miners[msg.sender];
        payable(msg.sender).transfer(profit);
    }
}
