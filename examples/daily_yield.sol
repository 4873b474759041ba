// SPDX-License-Identifier: MIT
// A fixed-return scheme: 3% a day is promised, and the only income is other deposits.
pragma solidity ^0.8.20;

contract DailyYield {
    mapping(address => uint256) public principal;
    mapping(address => uint256) public lastClaim;

    function invest(address payable referrer) external payable {
        claim();
        principal[msg.sender] += msg.value;
        if (principal[referrer] > 0) {
            referrer.transfer(msg.value * 5 / 100);
        }
    }

    function claim() public {
        uint256 interest = principal[msg.sender] * 3 / 100 * (block.timestamp - lastClaim[msg.sender]) / 1 days;
        lastClaim[msg.sender] = block.timestamp;
        if (interest > 0) {
            payable(msg.sender).transfer(interest);
        }
    }
}
