pragma solidity ^0.8.11;

interface IProfitCoin {
    function transfer(address to, uint256 n) external returns (bool);
    function transferFrom(address from, address to, uint256 n) external returns (bool);
}

contract GuaranteedRoiFund {
    struct Investment {
        uint128 amount;
        uint128 profit;
        uint64 payoutAt;
    }

    IProfitCoin public coin;
    address public promoter;
    uint256 public doublerPool;
    mapping(address => Investment[]) public investors;

    constructor(IProfitCoin c) {
        coin = c;
        promoter = msg.sender;
    }

    function addProfit(uint256 n) external {
        require(msg.sender == promoter, "promoter");
        require(coin.transferFrom(msg.sender, address(this), n), "pay");
        doublerPool += n;
    }

    function invest(uint128 amount, uint8 months) external {
        require(months > 0 && months <= 24 && investors[msg.sender].length < 40, "limit");
        uint128 roi = (amount * months * 7) / 1000;
        require(roi <= doublerPool, "sold out");
        doublerPool -= roi;
        require(coin.transferFrom(msg.sender, address(this), amount), "pay");
        investors[msg.sender].push(Investment(amount, roi, uint64(block.timestamp + uint256(months) * 30 days)));
    }

    function payout() external {
        Investment[] storage list = investors[msg.sender];
        uint256 n;
        for (uint256 i = list.length; i > 0; i--) {
            if (list[i - 1].payoutAt > block.timestamp) continue;
            n += uint256(list[i - 1].amount) + list[i - 1].profit;
            list[i - 1] = list[list.length - 1];
            list.pop();
        }
        require(coin.transfer(msg.sender, n), "pay");
    }
}
