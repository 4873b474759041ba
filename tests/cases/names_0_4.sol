pragma solidity ^0.4.24;

library Sums {
    function add(uint a, uint b) internal pure returns (uint c) { c = a + b; assert(c >= a); }
    function add(int a, int b) internal pure returns (int) { return a + b; }
    function append(uint[] storage list, uint v) internal { list.push(v); }
}

contract Base {
    uint total;
    uint seen;
    event Paid(address to);
    event Paid(address to, uint sum);
    function note(uint v) internal { total += v; }
}

contract Old is Base {
    using Sums for *;
    struct Seat { address who; uint total; }
    Seat[] seats;
    uint[] sums;
    enum Phase { Open, Shut }
    Phase phase;

    function note(uint v) internal { super.note(v * 2); sums.append(v); }

    function top() internal view returns (Seat storage seat, uint count) {
        return (seats[seats.length - 1], seats.length);
    }

    function() public payable {
        seen = 1;
        if (phase == Phase.Open) { uint seen = msg.value; }
        seats.push(Seat({total: seen.add(1), who: msg.sender}));
        var (seat, count) = top();
        note(seat.total + count ** 2 ** 2);
        emit Paid(seat.who, seen);
    }

    function leave(uint8 part) public returns (uint kept) {
        uint sum = address(this).balance / (part + 2);
        assembly { kept := add(sload(total_slot), sum) }
        if (!msg.sender.call.value(sum)()) throw;
        Paid(msg.sender);
    }
}
