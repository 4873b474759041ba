pragma solidity ^0.8.16;

interface IDisk {
    function transfer(address to, uint256 n) external returns (bool);
    function transferFrom(address from, address to, uint256 n) external returns (bool);
    function balanceOf(address a) external view returns (uint256);
}

contract SensorArchive {
    struct Site {
        uint256[3] sensors;
        uint256 lines;
        uint256 readAt;
    }

    IDisk public immutable disk;
    mapping(address => Site) private sites;
    uint256[3] public footprint = [uint256(10e18), 90e18, 800e18];
    uint256[3] public frequency = [uint256(1), 10, 100];
    uint256 public indexed_ = 4e9;

    constructor(IDisk d) {
        disk = d;
    }

    function install(uint256 model, uint256 n) external {
        require(disk.transferFrom(msg.sender, address(this), footprint[model] * n));
        _read().sensors[model] += n;
    }

    function exportLines() external {
        Site storage s = _read();
        uint256 n = (disk.balanceOf(address(this)) * s.lines) / (indexed_ + s.lines);
        indexed_ += s.lines / 2;
        s.lines = 0;
        require(disk.transfer(msg.sender, n));
    }

    function _read() internal returns (Site storage s) {
        s = sites[msg.sender];
        for (uint256 m; m < 3; m++) {
            s.lines += s.sensors[m] * frequency[m] * (block.timestamp - s.readAt);
        }
        s.readAt = block.timestamp;
    }
}
