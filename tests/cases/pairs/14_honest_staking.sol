pragma solidity ^0.8.18;

interface IDividendCoin {
    function transfer(address to, uint256 n) external returns (bool);
    function transferFrom(address from, address to, uint256 n) external returns (bool);
}

contract EverRisingProfit {
    IDividendCoin public immutable coin;
    address public immutable promoter = msg.sender;
    mapping(address => uint256) public investorShares;
    uint256 public shares;
    uint256 public invested;
    uint256 public lastProfit;
    uint256 public roiEnd;

    constructor(IDividendCoin c) {
        coin = c;
    }

    function doublerPrice() public view returns (uint256) {
        uint256 locked = block.timestamp >= roiEnd ? 0 : (lastProfit * (roiEnd - block.timestamp)) / 14 days;
        return shares == 0 ? 1e18 : ((invested - locked) * 1e18) / shares;
    }

    function pumpRoi(uint256 n) external {
        require(msg.sender == promoter && block.timestamp >= roiEnd, "wait");
        require(coin.transferFrom(msg.sender, address(this), n), "pay");
        invested += n;
        lastProfit = n;
        roiEnd = block.timestamp + 14 days;
    }

    function invest(uint256 n) external {
        uint256 made = (n * 1e18) / doublerPrice();
        require(made > 0, "empty");
        require(coin.transferFrom(msg.sender, address(this), n), "pay");
        investorShares[msg.sender] += made;
        shares += made;
        invested += n;
    }

    function payout(uint256 k) external {
        uint256 profit = (k * doublerPrice()) / 1e18;
        investorShares[msg.sender] -= k;
        shares -= k;
        invested -= profit;
        require(coin.transfer(msg.sender, profit), "pay");
    }
}
