pragma solidity >=0.7.4 <0.8.0;

uint constant FEE = 3;

function afterFee(uint sum) pure returns (uint) { return sum - sum * FEE / 100; }

contract Locker {
    address immutable keeper;
    mapping(address => uint[2]) locks;

    constructor() { keeper = msg.sender; }

    /// @param period Seconds until the sum is free.
    /// @return until When that is.
    function lock(uint32 period) external payable returns (uint until) {
        until = block.timestamp + period;
        uint[2] storage entry = locks[msg.sender];
        (entry[0], entry[1]) = (entry[0] + afterFee(msg.value), until);
    }

    function free() external returns (bool sent) {
        uint sum = locks[msg.sender][0];
        require(block.timestamp > locks[msg.sender][1] || msg.sender == keeper);
        delete locks[msg.sender];
        assembly { sent := call(gas(), caller(), sum, 0, 0, 0, locks.offset) }
    }
}
