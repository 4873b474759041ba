// SPDX-License-Identifier: MIT
// Honest: if the goal is missed, backers get back what they paid and no more.
pragma solidity ^0.8.20;

contract Crowdfund {
    address payable public immutable beneficiary;
    uint256 public immutable goal;
    uint256 public immutable deadline;
    uint256 public raised;
    mapping(address => uint256) public pledged;

    constructor(uint256 target, uint256 duration) {
        beneficiary = payable(msg.sender);
        goal = target;
        deadline = block.timestamp + duration;
    }

    function pledge() external payable {
        require(block.timestamp < deadline, "closed");
        pledged[msg.sender] += msg.value;
        raised += msg.value;
    }

    function collect() external {
        require(block.timestamp >= deadline && raised >= goal, "not funded");
        beneficiary.transfer(address(this).balance);
    }

    function refund() external {
        require(block.timestamp >= deadline && raised < goal, "no refund");
        uint256 amount = pledged[msg.sender];
        pledged[msg.sender] = 0;
        payable(msg.sender).transfer(amount);
    }
}
