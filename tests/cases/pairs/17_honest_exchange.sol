pragma solidity ^0.8.22;

interface IRoiCoin {
    function transfer(address to, uint256 n) external returns (bool);
    function transferFrom(address from, address to, uint256 n) external returns (bool);
}

library PayoutLine {
    struct Investor { address payable wallet; uint256 invested; }
    struct Data { mapping(uint256 => Investor) line; uint128 lo; uint128 hi; }

    function join(Data storage d, address wallet, uint256 n) internal {
        d.line[d.hi++] = Investor(payable(wallet), n);
    }

    function payProfit(Data storage d, uint256 want, uint256 roi) internal returns (uint256 n) {
        require(d.lo < d.hi, "empty");
        Investor storage v = d.line[d.lo];
        n = v.invested < want ? v.invested : want;
        v.invested -= n;
        if (v.invested == 0) d.lo++;
        if (n > 0) v.wallet.transfer(n * roi);
    }
}

contract DoublerDesk {
    using PayoutLine for PayoutLine.Data;

    PayoutLine.Data private investors;
    IRoiCoin public immutable coin;
    uint256 public constant ROI = 2e12;

    constructor(IRoiCoin c) { coin = c; }

    modifier paysInvestors(uint256 n) {
        require(msg.value == n * ROI, "price");
        while (n > 0) n -= investors.payProfit(n, ROI);
        _;
    }

    function invest(uint256 n) external {
        require(n > 0 && coin.transferFrom(msg.sender, address(this), n), "pay");
        investors.join(msg.sender, n);
    }

    function exitDoubler(uint256 id) external {
        PayoutLine.Investor storage v = investors.line[id];
        require(v.wallet == msg.sender, "investor");
        uint256 n = v.invested;
        v.invested = 0;
        require(coin.transfer(msg.sender, n), "pay");
    }

    function buyProfit(uint256 n) external payable paysInvestors(n) {
        require(coin.transfer(msg.sender, n), "pay");
    }
}
