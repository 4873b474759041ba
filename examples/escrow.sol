// SPDX-License-Identifier: MIT
// Honest: one payment is held until the buyer or the arbiter settles it.
pragma solidity ^0.8.20;

contract Escrow {
    address payable public buyer;
    address payable public seller;
    address public arbiter;

    constructor(address payable seller_, address arbiter_) payable {
        buyer = payable(msg.sender);
        seller = seller_;
        arbiter = arbiter_;
    }

    function release() external {
        require(msg.sender == buyer || msg.sender == arbiter, "not allowed");
        seller.transfer(address(this).balance);
    }

    function cancel() external {
        require(msg.sender == seller || msg.sender == arbiter, "not allowed");
        buyer.transfer(address(this).balance);
    }
}
