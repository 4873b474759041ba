pragma solidity ^0.4.24;

contract TicketDesk {
    struct Entry {
        address author;
        uint size;
        uint due;
    }

    Entry[] public entries;
    uint[3] public windows = [uint(5 days), 12 days, 25 days];
    uint[3] public scales = [uint(112), 135, 190];

    function open(uint kind) public payable returns (uint) {
        require(msg.value >= 50 finney && msg.value <= 100 ether);
        return entries.push(Entry(msg.sender, msg.value * scales[kind] / 100, now + windows[kind])) - 1;
    }

    function close(uint id) public {
        Entry memory e = entries[id];
        require(e.author == msg.sender && now >= e.due);
        delete entries[id];
        e.author.transfer(e.size);
    }
}
