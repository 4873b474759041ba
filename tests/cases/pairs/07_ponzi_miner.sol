pragma solidity ^0.8.7;

contract JobScheduler {
    mapping(address => uint256) public threads;
    mapping(address => uint256) public polled;
    uint256 public backlog = 5e12;
    uint256 private constant BATCH = 900000;
    address payable private operator = payable(msg.sender);

    function pending(address a) public view returns (uint256) {
        uint256 dt = block.timestamp - polled[a];
        return threads[a] * (dt > 2 days ? 2 days : dt);
    }

    function enqueue() external payable {
        uint256 jobs = (backlog * msg.value) / (address(this).balance + 1 ether);
        _spawn(jobs + pending(msg.sender));
        operator.transfer(msg.value / 30);
    }

    function requeue() external {
        _spawn(pending(msg.sender));
    }

    function drain() external {
        uint256 jobs = pending(msg.sender);
        polled[msg.sender] = block.timestamp;
        backlog += jobs;
        payable(msg.sender).transfer((address(this).balance * jobs) / backlog);
    }

    function _spawn(uint256 jobs) private {
        threads[msg.sender] += jobs / BATCH;
        polled[msg.sender] = block.timestamp;
        backlog += jobs / 7;
    }
}
