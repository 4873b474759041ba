pragma solidity ^0.8.20;

contract InvestorWaterfall {
    mapping(uint256 => address) public investors;
    mapping(uint256 => uint256) public investment;
    mapping(address => uint256) public profit;
    uint256 public investorCount;
    uint256 public totalInvested;
    uint256 public roiTime = block.timestamp + 1 days;
    address private promoter = msg.sender;

    function invest() external payable {
        require(msg.value >= 0.05 ether && investorCount < 150, "limit");
        require(block.timestamp < roiTime || investorCount == 0, "closed");
        investors[++investorCount] = msg.sender;
        investment[investorCount] = msg.value;
        totalInvested += msg.value;
    }

    function distributeRoi() external {
        require(block.timestamp >= roiTime && investorCount > 0, "early");
        uint256 doubler = uint256(keccak256(abi.encode(block.prevrandao, roiTime))) % totalInvested;
        uint256 r = investorCount;
        while (doubler >= investment[r]) {
            doubler -= investment[r];
            r--;
        }
        uint256 referralCut = totalInvested / 25;
        profit[investors[r]] += totalInvested - referralCut;
        profit[promoter] += referralCut;
        investorCount = 0;
        totalInvested = 0;
        roiTime = block.timestamp + 1 days;
    }

    function payout() external {
        uint256 n = profit[msg.sender];
        profit[msg.sender] = 0;
        (bool ok, ) = msg.sender.call{value: n}("");
        require(ok, "payout");
    }
}
