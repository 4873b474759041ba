pragma solidity ^0.8.13;

contract MeterReadings {
    struct Meter {
        uint256 base;
        uint256 mark;
        uint256 carry;
    }

    mapping(address => Meter) public meters;
    uint256 public counter = 1e18;
    uint256 public stamped = block.timestamp;

    function record() external payable {
        require(msg.value > 0);
        _roll().base += msg.value;
    }

    function sync() external {
        Meter storage m = _roll();
        uint256 n = m.carry < address(this).balance ? m.carry : address(this).balance;
        m.carry -= n;
        payable(msg.sender).transfer(n);
    }

    function _roll() private returns (Meter storage m) {
        counter += ((block.timestamp - stamped) * 32e15) / 1 days;
        stamped = block.timestamp;
        m = meters[msg.sender];
        m.carry += (m.base * (counter - m.mark)) / 1e18;
        m.mark = counter;
    }
}
