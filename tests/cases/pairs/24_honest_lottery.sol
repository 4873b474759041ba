pragma solidity ^0.5.17;

library ProfitMath {
    function roi(uint256 pick, uint256 drawn, uint256 depth) internal pure returns (uint256) {
        if (depth == 0 || pick % 10 != drawn % 10) return 0;
        uint256 deeper = roi(pick / 10, drawn / 10, depth - 1);
        return deeper == 0 ? 2 : deeper * 12;
    }
}

contract ThreeLevelDoubler {
    using ProfitMath for uint256;

    struct Investor { uint256 referralCode; uint256 payoutBlock; }

    mapping(address => Investor) public investors;
    address payable public promoter;
    uint256 public constant INVESTMENT = 0.01 ether;

    constructor() public payable {
        promoter = msg.sender;
    }

    modifier invests() {
        require(msg.value == INVESTMENT && address(this).balance >= INVESTMENT * 600);
        require(investors[msg.sender].payoutBlock == 0);
        _;
        promoter.transfer(msg.value / 20);
    }

    modifier matured() {
        uint256 at = investors[msg.sender].payoutBlock;
        require(at != 0 && block.number > at);
        _;
    }

    function invest(uint256 referralCode) external payable invests {
        investors[msg.sender] = Investor(referralCode % 1000, block.number + 2);
    }

    function payout() external matured {
        Investor memory v = investors[msg.sender];
        delete investors[msg.sender];
        bytes32 h = blockhash(v.payoutBlock);
        if (h == bytes32(0)) return;
        uint256 drawn = uint256(keccak256(abi.encodePacked(h, msg.sender))) % 1000;
        uint256 profit = INVESTMENT * v.referralCode.roi(drawn, 3);
        if (profit > 0) msg.sender.transfer(profit);
    }
}
