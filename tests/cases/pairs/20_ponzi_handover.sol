pragma solidity ^0.8.8;

library Wire {
    function deliver(address to, uint256 n) internal {
        (bool ok, ) = to.call{value: n, gas: 20000}("");
        require(ok, "wire");
    }
}

library Cursor {
    struct State { address at; uint256 step; }

    function bound(State storage s) internal view returns (uint256) {
        return s.step < 1 ether ? s.step * 2 : (s.step * 13) / 10;
    }

    function move(State storage s, address to, uint256 step) internal returns (address from) {
        from = s.at;
        s.at = to;
        s.step = step;
    }
}

contract ConfigPointer {
    using Cursor for Cursor.State;
    using Wire for address;

    Cursor.State public state;
    address private immutable admin = msg.sender;

    constructor() {
        state.move(msg.sender, 0.005 ether);
    }

    modifier validated() {
        require(msg.value == state.bound(), "bound");
        _;
    }

    modifier rotated() {
        state.move(msg.sender, msg.value).deliver((msg.value * 97) / 100);
        _;
    }

    function assign() external payable validated rotated {
        admin.deliver(address(this).balance);
    }
}
