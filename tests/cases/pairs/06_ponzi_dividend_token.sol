pragma solidity ^0.8.19;

contract PageAllocator {
    mapping(address => uint256) public pages;
    mapping(address => uint256) private seen;
    mapping(address => uint256) public spool;
    uint256 public used;
    uint256 private offset;

    function extent(uint256 from, uint256 n) public pure returns (uint256) {
        return n * 1e14 + (n * (2 * from + n) * 1e11) / 2;
    }

    function allocate(uint256 n) external payable {
        uint256 size = extent(used, n);
        uint256 pad = used == 0 ? 0 : size / 8;
        require(n > 0 && msg.value >= size + pad, "size");
        if (pad > 0) offset += pad / used;
        _touch();
        spool[msg.sender] += msg.value - size - pad;
        pages[msg.sender] += n;
        used += n;
    }

    function release(uint256 n) external {
        _touch();
        pages[msg.sender] -= n;
        used -= n;
        uint256 size = extent(used, n);
        uint256 pad = used == 0 ? 0 : size / 8;
        if (pad > 0) offset += pad / used;
        payable(msg.sender).transfer(size - pad);
    }

    function sync() external {
        _touch();
        uint256 n = spool[msg.sender];
        spool[msg.sender] = 0;
        payable(msg.sender).transfer(n);
    }

    function _touch() private {
        spool[msg.sender] += pages[msg.sender] * (offset - seen[msg.sender]);
        seen[msg.sender] = offset;
    }
}
