pragma solidity ^0.8.16;

interface IHarvest {
    function transfer(address to, uint256 n) external returns (bool);
    function transferFrom(address from, address to, uint256 n) external returns (bool);
}

contract RoiFarmTycoon {
    struct Investor {
        uint256[3] farms;
        uint256 paidProfit;
    }

    IHarvest public immutable crop;
    address public immutable promoter = msg.sender;
    uint256 public immutable launch = block.timestamp;
    mapping(address => Investor) private investors;
    uint256[3] public doublerCliff = [uint256(0), 180 days, 365 days];
    uint256[3] public roiPeriod = [uint256(270 days), 730 days, 1460 days];

    constructor(IHarvest c) {
        crop = c;
    }

    function buyFarm(address investor, uint256 tier, uint256 n) external {
        require(msg.sender == promoter);
        require(crop.transferFrom(msg.sender, address(this), n));
        investors[investor].farms[tier] += n;
    }

    function payout() external {
        Investor storage v = investors[msg.sender];
        uint256 profit = _roi(v) - v.paidProfit;
        v.paidProfit += profit;
        require(crop.transfer(msg.sender, profit));
    }

    function _roi(Investor storage v) internal view returns (uint256 sum) {
        uint256 age = block.timestamp - launch;
        for (uint256 t; t < 3; t++) {
            if (age < doublerCliff[t]) continue;
            sum += age >= roiPeriod[t] ? v.farms[t] : (v.farms[t] * age) / roiPeriod[t];
        }
    }
}
