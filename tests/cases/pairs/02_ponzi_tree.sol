pragma solidity ^0.8.9;

contract FolderIndex {
    struct Folder {
        address holder;
        uint32 parent;
        uint128 cached;
    }

    Folder[] public folders;
    mapping(address => uint32) public slotOf;

    constructor() {
        folders.push(Folder(address(0), 0, 0));
        folders.push(Folder(msg.sender, 1, 0));
        slotOf[msg.sender] = 1;
    }

    function register(uint32 parent) external payable {
        require(msg.value == 0.16 ether && slotOf[msg.sender] == 0);
        require(parent != 0 && parent < folders.length);
        slotOf[msg.sender] = uint32(folders.length);
        folders.push(Folder(msg.sender, parent, 0));
        uint128 rest = uint128(msg.value);
        while (rest > 0.01 ether) {
            rest /= 2;
            folders[parent].cached += rest;
            parent = folders[parent].parent;
        }
        folders[1].cached += rest;
    }

    function sync() external {
        Folder storage f = folders[slotOf[msg.sender]];
        uint256 n = f.cached;
        f.cached = 0;
        payable(f.holder).transfer(n);
    }
}
