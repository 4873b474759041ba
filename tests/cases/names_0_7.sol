pragma solidity ^0.7.0;

contract Rated {
    uint internal rate;
    constructor(uint given) { rate = given; }
    modifier above(uint least) { require(msg.value >= least, "too little"); _; }
    function grown(uint sum) internal view virtual returns (uint) { return sum * rate / 100; }
}

contract Pool is Rated(150) {
    mapping(address => uint) public owed;
    uint total;

    function grown(uint sum) internal view override returns (uint) { return super.grown(sum) + 1; }

    receive() external payable above(1000) {
        { uint total = grown(msg.value); owed[msg.sender] += total; }
        total += msg.value;
    }

    /// @param share The part to take, in hundredths.
    function take(uint8 share) external returns (bool sent) {
        uint sum = this.owed(msg.sender) * (share % 100) / 100;
        for (uint i; i < 3 && sum > total; i++) sum /= 2;
        (owed[msg.sender], total) = (0, total - sum);
        (sent, ) = msg.sender.call{value: sum}("");
    }

    function slot() public pure returns (uint at) { assembly { at := total.slot } }
}
