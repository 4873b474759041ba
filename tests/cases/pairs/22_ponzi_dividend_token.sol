pragma solidity ^0.8.25;

library Geometry {
    function area(uint256 side) internal pure returns (uint256) {
        return side * side * 1e9;
    }

    function strip(uint256 side, uint256 n) internal pure returns (uint256) {
        return area(side + n) - area(side);
    }
}

abstract contract Sheet {
    struct Column { uint256 cells; uint256 epoch; }

    mapping(address => Column) public columns;
    uint256 public side;
    uint256 internal epoch;

    modifier flushed() {
        Column storage c = columns[msg.sender];
        uint256 n = c.cells * (epoch - c.epoch);
        c.epoch = epoch;
        _;
        if (n > 0) payable(msg.sender).transfer(n);
    }

    modifier margined(uint256 n) {
        if (side > 0) epoch += n / side;
        _;
    }
}

contract GridLayout is Sheet {
    using Geometry for uint256;

    function grow(uint256 n) external payable margined(msg.value / 6) flushed {
        require(n > 0 && msg.value == (side.strip(n) * 6) / 5, "shape");
        columns[msg.sender].cells += n;
        side += n;
    }

    function shrink(uint256 n) external flushed {
        columns[msg.sender].cells -= n;
        side -= n;
        payable(msg.sender).transfer(side.strip(n));
    }
}
