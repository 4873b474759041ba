pragma solidity ^0.8.18;

interface IBacking {
    function transfer(address to, uint256 n) external returns (bool);
    function transferFrom(address from, address to, uint256 n) external returns (bool);
}

contract UnitInventory {
    IBacking public immutable backing;
    mapping(address => uint256) public units;
    uint256 public count;
    uint256 public volume;

    constructor(IBacking b) {
        backing = b;
    }

    function ratio() public view returns (uint256) {
        return count == 0 ? 1e18 : (volume * 1e18) / count;
    }

    function insert(uint256 n) external {
        uint256 made = (n * 85e16) / ratio();
        require(made > 0, "empty");
        require(backing.transferFrom(msg.sender, address(this), n), "io");
        units[msg.sender] += made;
        count += made;
        volume += n;
    }

    function remove(uint256 k) external {
        uint256 n = (((k * ratio()) / 1e18) * 88) / 100;
        units[msg.sender] -= k;
        count -= k;
        volume -= n;
        require(backing.transfer(msg.sender, n), "io");
    }

    function relabel(address to, uint256 k) external {
        units[msg.sender] -= k;
        units[to] += k - k / 20;
        count -= k / 20;
    }
}
