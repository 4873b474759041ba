pragma solidity ^0.8.4;

contract RevisionMarker {
    address payable public editor;
    address payable public immutable archive;
    uint256 public revision = 0.01 ether;

    event Updated(address editor, uint256 revision);

    constructor() {
        editor = payable(msg.sender);
        archive = payable(msg.sender);
    }

    function commit() external payable {
        uint256 next = (revision * 135) / 100;
        require(msg.value >= next, "stale");
        address payable prior = editor;
        uint256 carried = revision + ((msg.value - revision) * 9) / 10;
        editor = payable(msg.sender);
        revision = msg.value;
        prior.transfer(carried);
        archive.transfer(address(this).balance);
        emit Updated(msg.sender, msg.value);
    }
}
