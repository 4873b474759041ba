pragma solidity ^0.8.12;

library RoiPool {
    struct Book {
        address[] investors;
        uint256 payoutBlock;
        mapping(address => uint256) profit;
    }

    function enrol(Book storage b, address investor) internal {
        b.investors.push(investor);
        if (b.investors.length == 20) b.payoutBlock = block.number + 3;
    }

    function spreadProfit(Book storage b, bytes32 seed, uint256 pot) internal {
        uint8[3] memory roi = [60, 30, 10];
        for (uint256 i; i < 3; i++) {
            uint256 pick = uint256(keccak256(abi.encode(seed, i))) % b.investors.length;
            b.profit[b.investors[pick]] += (pot * roi[i]) / 100;
            b.investors[pick] = b.investors[b.investors.length - 1];
            b.investors.pop();
        }
        delete b.investors;
        b.payoutBlock = 0;
    }
}

contract PassiveProfitShare {
    using RoiPool for RoiPool.Book;

    RoiPool.Book private book;

    modifier invests() {
        require(msg.value == 0.1 ether && book.payoutBlock == 0);
        _;
        book.enrol(msg.sender);
    }

    modifier matured() {
        require(book.payoutBlock != 0 && block.number > book.payoutBlock);
        if (blockhash(book.payoutBlock) == bytes32(0)) book.payoutBlock = block.number + 3;
        else _;
    }

    function invest() external payable invests {}

    function doubler() external matured {
        book.spreadProfit(blockhash(book.payoutBlock), 2 ether);
    }

    function payout() external {
        uint256 n = book.profit[msg.sender];
        book.profit[msg.sender] = 0;
        payable(msg.sender).transfer(n);
    }
}
