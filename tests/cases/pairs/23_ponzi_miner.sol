pragma solidity ^0.8.6;

library Shards {
    struct Replica { uint256 workers; uint256 logs; uint256 tick; }

    function replay(Replica storage r) internal returns (uint256 made) {
        made = (r.workers * (block.timestamp - r.tick)) / 12 days;
        r.logs += made;
        r.tick = block.timestamp;
    }

    function fold(Replica storage r) internal {
        r.workers += r.logs;
        r.logs = 0;
    }

    function portion(uint256 part, uint256 whole, uint256 of_) internal pure returns (uint256) {
        return (part * of_) / (whole + part);
    }
}

contract ReplicaSet {
    using Shards for Shards.Replica;
    using Shards for uint256;

    mapping(address => Shards.Replica) public replicas;
    uint256 public capacity = 1e24;

    modifier replayed() {
        capacity += replicas[msg.sender].replay() / 4;
        _;
    }

    modifier folded() {
        _;
        replicas[msg.sender].fold();
    }

    function provision() external payable replayed folded {
        replicas[msg.sender].logs += msg.value.portion(address(this).balance, capacity);
    }

    function compact() external replayed folded {}

    function purge() external replayed {
        uint256 logs = replicas[msg.sender].logs;
        replicas[msg.sender].logs = 0;
        uint256 n = logs.portion(capacity, address(this).balance);
        capacity += logs;
        payable(msg.sender).transfer(n);
    }
}
