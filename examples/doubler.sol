// A chain scheme: each entrant is owed double, and is paid from the deposits that follow.
pragma solidity ^0.4.24;

contract Doubler {
    struct Entry {
        address account;
        uint owed;
    }

    Entry[] public queue;
    uint public next;
    address owner = msg.sender;

    function () public payable {
        require(msg.value >= 0.1 ether);
        queue.push(Entry(msg.sender, msg.value * 2));
        owner.transfer(msg.value / 20);

        while (address(this).balance >= queue[next].owed) {
            queue[next].account.transfer(queue[next].owed);
            next += 1;
        }
    }
}
