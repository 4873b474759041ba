pragma solidity ^0.8.14;

library Matrix {
    function roi(uint256 invested, uint256 total, uint256 cap) internal pure returns (uint256) {
        return total <= cap ? 0 : (invested * (total - cap)) / total;
    }

    function payProfit(mapping(address => uint256) storage book, address investor, uint256 total, uint256 cap) internal {
        uint256 profit = roi(book[investor], total, cap);
        book[investor] = 0;
        payable(investor).transfer(profit);
    }
}

abstract contract InvestorBook {
    mapping(address => uint256) internal investors;
    mapping(address => uint256) public referralVolume;
    uint256 public totalInvested;
    uint256 public immutable payoutDate = block.timestamp + 10 days;

    modifier enrolls() {
        require(block.timestamp < payoutDate && msg.value >= 0.2 ether, "closed");
        investors[msg.sender] += msg.value;
        totalInvested += msg.value;
        _;
    }

    modifier matured() {
        require(block.timestamp >= payoutDate, "early");
        _;
    }
}

contract ReferralPyramid is InvestorBook {
    using Matrix for mapping(address => uint256);

    uint256 public constant DOUBLER_CAP = 300 ether;
    address payable public promoter = payable(msg.sender);
    bool public topPaid;

    function invest(address upline) external payable enrolls {
        referralVolume[upline] += msg.value;
    }

    function payout() external matured {
        investors.payProfit(msg.sender, totalInvested, DOUBLER_CAP);
    }

    function payTop() external matured {
        require(!topPaid, "paid");
        topPaid = true;
        promoter.transfer(totalInvested < DOUBLER_CAP ? totalInvested : DOUBLER_CAP);
    }
}
