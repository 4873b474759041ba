pragma solidity ^0.8.24;

interface IInvestable {
    function transfer(address to, uint256 n) external returns (bool);
    function transferFrom(address from, address to, uint256 n) external returns (bool);
}

contract HotPotatoDoubler {
    error NoProfit();

    IInvestable public immutable token;
    IInvestable public immutable jackpot;
    uint256 public immutable jackpotId;
    address[] public investors;
    uint256 public lastInvestment;
    uint256 public roiClock = block.timestamp + 2 days;
    mapping(address => uint256) public profit;

    constructor(IInvestable t, IInvestable j, uint256 id) {
        token = t;
        jackpot = j;
        jackpotId = id;
        investors.push(msg.sender);
    }

    function invest(uint256 n) external {
        if (block.timestamp >= roiClock || n < lastInvestment + lastInvestment / 10 + 1e6) revert NoProfit();
        profit[investors[investors.length - 1]] += lastInvestment;
        investors.push(msg.sender);
        lastInvestment = n;
        if (roiClock < block.timestamp + 10 minutes) roiClock = block.timestamp + 10 minutes;
        if (!token.transferFrom(msg.sender, address(this), n)) revert NoProfit();
    }

    function crownInvestor() external {
        uint256 n = lastInvestment;
        if (block.timestamp < roiClock || n == 0) revert NoProfit();
        lastInvestment = 0;
        address king = investors[investors.length - 1];
        try jackpot.transferFrom(investors[0], king, jackpotId) returns (bool ok) {
            profit[ok ? investors[0] : king] += n;
        } catch {
            profit[king] += n;
        }
    }

    function payout() external {
        uint256 n = profit[msg.sender];
        delete profit[msg.sender];
        if (!token.transfer(msg.sender, n)) revert NoProfit();
    }
}
